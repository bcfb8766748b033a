import java.io.*;
import java.util.*;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.*;
import org.apache.hadoop.mapreduce.*;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;

/** What the jobs in Right and Wrong share. Their input has lines of date,shop,product,amount,price. */
class Parts {
  static String field(Text line, int index) {
    return line.toString().split(",")[index];
  }

  static Job job(String input, String output, Class mapper, Class reducer, Class key, Class value) throws IOException {
    Job job = Job.getInstance(new Configuration());
    job.setJarByClass(Parts.class);
    job.setMapperClass(mapper);
    job.setReducerClass(reducer);
    job.setMapOutputKeyClass(key);
    job.setMapOutputValueClass(value);
    FileInputFormat.addInputPaths(job, input);
    FileOutputFormat.setOutputPath(job, new Path(output));
    return job;
  }

  static Job amounts(String[] args, Class reducer) throws IOException {
    return job(args[1], args[2], Amounts.class, reducer, Text.class, IntWritable.class);
  }

  static void finish(Job job) throws Exception {
    System.exit(job.waitForCompletion(true) ? 0 : 1);
  }

  static class Amounts extends Mapper<Object, Text, Text, IntWritable> {
    private static final Text product = new Text();

    protected void map(Object offset, Text line, Context context) throws IOException, InterruptedException {
      product.set(field(line, 2));
      context.write(product, new IntWritable(Integer.parseInt(field(line, 3))));
    }
  }

  static class Shops extends Mapper<Object, Text, Text, Text> {
    protected void map(Object offset, Text line, Context context) throws IOException, InterruptedException {
      context.write(new Text(field(line, 2)), new Text(field(line, 1)));
    }
  }

  static class Sum<K> extends Reducer<K, IntWritable, K, IntWritable> {
    protected void reduce(K key, Iterable<IntWritable> values, Context context) throws IOException, InterruptedException {
      context.write(key, new IntWritable(sum(values)));
    }
  }

  static int sum(Iterable<IntWritable> values) {
    int sum = 0;
    for (IntWritable value : values) sum += value.get();
    return sum;
  }

  static class Name implements WritableComparable<Name> {
    String text = "";

    public void write(DataOutput out) throws IOException { out.writeUTF(text); }
    public void readFields(DataInput in) throws IOException { text = in.readUTF(); }
    public int compareTo(Name other) { return text.compareTo(other.text); }
    public String toString() { return text; }
  }
}
