import java.io.*;
import java.net.URI;
import java.util.*;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.*;
import org.apache.hadoop.mapreduce.*;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.*;

/** Joins with every file of the distributed cache and with one in HDFS, and writes two kinds of output. */
public class Rename {
  public static class Tally implements Writable {
    int count;

    public void write(DataOutput out) throws IOException {
      out.writeInt(count);
    }

    public void readFields(DataInput in) throws IOException {
      count = in.readInt();
    }
  }

  public static class Look extends Mapper<LongWritable, Text, Text, IntWritable> {
    final Map<String, String> names = new HashMap<>();

    protected void setup(Context context) throws IOException {
      for (URI file : context.getCacheFiles()) load(new Path(file));
      load(new Path("hdfs://localhost:9000/TOP/more.txt"));
      System.out.println("I know " + names.get("a"));
    }

    void load(Path file) throws IOException {
      String[] fields = new Scanner(file.getFileSystem(new Configuration()).open(file)).nextLine().split(",");
      names.put(fields[0], fields[1]);
    }

    public void map(LongWritable at, Text line, Context out) throws IOException, InterruptedException {
      for (String word : line.toString().split(" ")) {
        out.write(new Text(names.getOrDefault(word, word)), new IntWritable(1));
      }
    }
  }

  public static class Divide extends Reducer<Text, IntWritable, Text, IntWritable> {
    MultipleOutputs<Text, IntWritable> outputs;

    protected void setup(Context context) {
      outputs = new MultipleOutputs<>(context);
    }

    public void reduce(Text word, Iterable<IntWritable> ones, Context out) throws IOException, InterruptedException {
      Tally tally = new Tally();
      for (IntWritable one : ones) tally.count += one.get();
      if (tally.count > 1) outputs.write("often", word, tally);
      else outputs.write(word, new IntWritable(1), "rare/words");
    }

    protected void cleanup(Context context) throws IOException, InterruptedException {
      outputs.close();
    }
  }

  public static void main(String[] args) throws Exception {
    Job job = Job.getInstance();
    job.setJarByClass(Rename.class);
    job.setMapperClass(Look.class);
    job.setReducerClass(Divide.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(IntWritable.class);
    job.addCacheFile(new URI("/TOP/names.txt"));
    MultipleOutputs.addNamedOutput(job, "often", SequenceFileOutputFormat.class, Text.class, Tally.class);
    FileOutputFormat.setCompressOutput(job, true);
    FileInputFormat.addInputPath(job, new Path("hdfs://localhost:9000" + args[0]));
    FileOutputFormat.setOutputPath(job, new Path(args[1]));
    System.exit(job.waitForCompletion(true) ? 0 : 1);
  }
}
