"""Java programs in the styles that courses hand out."""

import base64
import secrets
from string import Template

_WORD_COUNT = Template("""
import java.io.*;
import java.nio.file.Files;
import java.util.*;
import org.apache.hadoop.conf.*;
import org.apache.hadoop.fs.*;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.io.*;
import org.apache.hadoop.mapreduce.*;
import org.apache.hadoop.mapreduce.lib.input.*;
import org.apache.hadoop.mapreduce.lib.output.*;
import org.apache.hadoop.util.GenericOptionsParser;

public class $name {
  static int shared = 0;

  public static class Split extends Mapper<LongWritable, Text, Text, IntWritable> {
    public void map(LongWritable at, Text line, Context out) throws IOException, InterruptedException {
      for (String word : line.toString().split(" ")) {
        $for_each_word
        out.write(new Text(word), new IntWritable(1));
      }
    }
  }

  public static class Add extends Reducer<Text, IntWritable, Text, IntWritable> {
    public void reduce(Text word, Iterable<IntWritable> ones, Context out) throws IOException, InterruptedException {
      int total = shared;
      for (IntWritable one : ones) total += one.get();
      out.write(word, new IntWritable(total));
    }
  }

  public static void main(String[] args) throws Exception {
    Configuration conf = new Configuration();
    $first
    Job job = Job.getInstance(conf);
    job.setJarByClass($name.class);
    job.setMapperClass(Split.class);
    job.setReducerClass(Add.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(IntWritable.class);
    FileInputFormat.addInputPath(job, new Path(args[0]));
    FileSystem.get(conf).delete(new Path(args[1]), true);
    FileOutputFormat.setOutputPath(job, new Path(args[1]));
    System.exit(job.waitForCompletion($verbose) ? 0 : 1);
  }
}
""")


def word_count(name="Count", *, first="", for_each_word="", verbose="true"):
    """A driver with no ToolRunner, which deletes args[1] as most do. `first` opens its main method."""
    return _WORD_COUNT.substitute(name=name, first=first, for_each_word=for_each_word, verbose=verbose)


def build_jar(lab, sources, main=None):
    """Returns the bytes of a jar whose manifest names `main`, if that is given."""
    written = "".join(f"cat >{name} <<'END'\n{text}\nEND\n" for name, text in sources.items())
    create = f"cfe job.jar {main}" if main else "cf job.jar"
    build = f'javac -cp "$(hadoop classpath)" -d classes *.java; jar {create} -C classes .; base64 job.jar'
    return base64.b64decode(lab.exec("bash", "-ec", f'cd "$(mktemp -d)"\n{written}{build}').stdout)


_SHOWS_ITS_SETTINGS = word_count(
    first="""
        conf.set("in.main", args.length + ":" + args[0] + ":" + conf.get("my.greeting"));
        args = Arrays.copyOfRange(args, 1, args.length);
    """,
    for_each_word="""
        Configuration conf = out.getConfiguration();
        String shipped = Files.readString(new File("stop words, 100%.txt").toPath()).trim();
        word = String.join(" ", word, conf.get("in.main"), conf.get("my.greeting"), shipped);
        word += " " + out.getNumReduceTasks();
    """,
)


def assert_a_driver_gets_its_settings(user, lab):
    """The driver has no ToolRunner, and lies in a jar whose manifest names another class. Both delete args[1]."""
    user.write(
        {
            "job/c.jar": build_jar(
                lab, {"Other.java": word_count("Other"), "Count.java": _SHOWS_ITS_SETTINGS}, "Other"
            ),
            "job/job.toml": 'files = ["stop words, 100%.txt"]\n[[step]]\njava = "c.jar"\nmain = "Count"',
            "job/stop words, 100%.txt": "the\n",
        }
    )
    data = lab.put(f"/user/root/{secrets.token_hex(4)}/in.txt", "a b a\n")
    greeting = '<你好> & "$HOME"'

    done = user.mrlab("run", "job", data, "--reducers", "2", "-D", f"my.greeting={greeting}", "--", "-mine")

    seen = f"3:-mine:{greeting} {greeting} the 2"
    assert sorted(done.stdout.splitlines()) == [f"a {seen}\t2", f"b {seen}\t1"]
    assert lab.read(data) == "a b a\n"
