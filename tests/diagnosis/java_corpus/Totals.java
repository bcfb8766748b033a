import java.io.*;
import java.util.*;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.*;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;

public class Totals {
  public static class Split extends Mapper<LongWritable, Text, Text, IntWritable> {
    private Text product = new Text();

    protected void setup(Context context) throws IOException {
      // setup
    }

    public void map(LongWritable offset, Text line, Context context) throws IOException, InterruptedException {
      String[] fields = line.toString().split(",");
      product.set(fields[0]);
      int amount = Integer.parseInt(fields[1]);
      // map
      context.write(product, new IntWritable(amount));
    }
  }

  public static class Sum extends Reducer<Text, IntWritable, Text, LongWritable> {
    public void reduce(Text product, Iterable<IntWritable> amounts, Context context)
        throws IOException, InterruptedException {
      long sum = 0;
      for (IntWritable amount : amounts) {
        sum += amount.get();
      }
      context.write(product, new LongWritable(sum));
    }
  }

  public static void main(String[] args) throws Exception {
    Configuration conf = new Configuration();
    Job job = Job.getInstance(conf);
    job.setJarByClass(Totals.class);
    job.setMapperClass(Split.class);
    job.setReducerClass(Sum.class);
    job.setMapOutputKeyClass(Text.class);
    job.setMapOutputValueClass(IntWritable.class);
    FileInputFormat.addInputPath(job, new Path(args[0]));
    FileOutputFormat.setOutputPath(job, new Path(args[1]));
    // main
    System.exit(job.waitForCompletion(true) ? 0 : 1);
  }
}
