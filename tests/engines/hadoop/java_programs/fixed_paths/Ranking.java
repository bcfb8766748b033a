import java.io.IOException;
import java.net.URI;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.*;
import org.apache.hadoop.mapreduce.*;
import org.apache.hadoop.mapreduce.lib.input.*;
import org.apache.hadoop.mapreduce.lib.map.*;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.lib.reduce.IntSumReducer;

/** Written in an IDE for its author's own cluster: two jobs, fixed paths, and no setJarByClass. */
public class Ranking {
  public static class Swap extends Mapper<Text, Text, Text, Text> {
    public void map(Text word, Text count, Context out) throws IOException, InterruptedException {
      out.write(count, word);
    }
  }

  public static void main(String[] args) throws Exception {
    Configuration conf = new Configuration();
    conf.set("fs.hdfs.impl", "org.apache.hadoop.hdfs.DistributedFileSystem");
    conf.set("fs.defaultFS", "hdfs://localhost:9000");
    conf.set("mapreduce.framework.name", "local");
    FileSystem.get(conf).delete(new Path("/TOP/counts/mine"), true);
    FileSystem.get(new URI("hdfs://master:8020"), conf, "student").delete(new Path("/TOP/result"), true);

    Job count = Job.getInstance(conf);
    count.setMapperClass(TokenCounterMapper.class);
    count.setReducerClass(IntSumReducer.class);
    count.setOutputKeyClass(Text.class);
    count.setOutputValueClass(IntWritable.class);
    FileInputFormat.addInputPath(count, new Path("hdfs://localhost:9000/TOP/words.txt"));
    FileOutputFormat.setOutputPath(count, new Path("/TOP/counts"));
    count.waitForCompletion(true);

    Job swap = Job.getInstance(conf);
    swap.setInputFormatClass(KeyValueTextInputFormat.class);
    swap.setMapperClass(Swap.class);
    swap.setNumReduceTasks(0);
    FileInputFormat.addInputPath(swap, new Path("/TOP/counts/part*"));
    FileOutputFormat.setOutputPath(swap, new Path("hdfs://127.0.0.1:9820/TOP/result"));
    swap.waitForCompletion(true);
    System.out.println("完成: " + swap.getCounters().findCounter(TaskCounter.MAP_INPUT_RECORDS).getValue() + " words");
  }
}
