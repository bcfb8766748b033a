import java.io.*;
import java.net.URI;
import java.util.*;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.*;
import org.apache.hadoop.mapred.JobClient;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapReduceBase;
import org.apache.hadoop.mapred.OutputCollector;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapreduce.*;
import org.apache.hadoop.mapreduce.lib.input.*;
import org.apache.hadoop.mapreduce.lib.jobcontrol.*;
import org.apache.hadoop.mapreduce.lib.output.*;

/** Right jobs that come close to a fault. The first argument chooses one. */
public class Right extends Parts {
  public static void main(String[] args) throws Exception {
    Job job = amounts(args, Sum.class);
    switch (args[0]) {
      case "old-api":
        JobConf old = new JobConf(Right.class);
        old.setMapperClass(OldShops.class);
        old.setReducerClass(OldList.class);
        old.setOutputKeyClass(Text.class);
        org.apache.hadoop.mapred.FileInputFormat.setInputPaths(old, args[1]);
        org.apache.hadoop.mapred.FileOutputFormat.setOutputPath(old, new Path(args[2]));
        JobClient.runJob(old);
        return;
      case "float-sum":
        job = job(args[1], args[2], Prices.class, FloatSum.class, Text.class, FloatWritable.class);
        job.setCombinerClass(FloatSum.class);
        break;
      case "static-top-two":
        job = job(args[1], args[2], TopMapper.class, TopReducer.class, NullWritable.class, Text.class);
        job.setNumReduceTasks(1);
        break;
      case "first-then-rest":
        job = amounts(args, FirstThenRest.class);
        break;
      case "marked-twice":
        job = amounts(args, MarkedTwice.class);
        break;
      case "fixed-partitions":
        job.setPartitionerClass(ByAmount.class);
        job.setNumReduceTasks(3);
        break;
      case "partitioner-fixes-reducers":
        job.setPartitionerClass(ByLetter.class);
        break;
      case "cached-file":
        job = job(args[1], args[2], Unlisted.class, Sum.class, Text.class, IntWritable.class);
        job.getConfiguration().set("fs.hdfs.impl", "org.apache.hadoop.hdfs.DistributedFileSystem");
        FileSystem files = FileSystem.get(URI.create("hdfs://localhost:9000"), job.getConfiguration(), "hadoop");
        try (OutputStream out = files.create(new Path("/side/stop.txt"))) {
          out.write("tea\n".getBytes());
        }
        files.close();
        job.addCacheFile(URI.create("hdfs://localhost:9000/side/stop.txt#stop"));
        break;
      case "map-value":
        job = job(args[1], args[2], Stripes.class, StripeSum.class, Text.class, Stripe.class);
        job.setCombinerClass(StripeSum.class);
        break;
      case "job-control":
        Job first = job(args[1], "between", Amounts.class, Sum.class, Text.class, IntWritable.class);
        first.setOutputFormatClass(SequenceFileOutputFormat.class);
        first.setOutputKeyClass(Text.class);
        first.setOutputValueClass(IntWritable.class);
        job = job("between", args[2], Mapper.class, Sum.class, Text.class, IntWritable.class);
        job.setInputFormatClass(SequenceFileInputFormat.class);
        ControlledJob before = new ControlledJob(first, null);
        JobControl control = new JobControl("two");
        control.addJobCollection(List.of(before, new ControlledJob(job, List.of(before))));
        new Thread(control).start();
        while (!control.allFinished()) Thread.sleep(5);
        control.stop();
        return;
      case "named-outputs":
        job = amounts(args, ToOwnFile.class);
        job.setOutputKeyClass(Text.class);
        job.setOutputValueClass(IntWritable.class);
        break;
      case "multiple-inputs":
        MultipleInputs.addInputPath(job, new Path(args[1]), TextInputFormat.class, Amounts.class);
        break;
      case "sequence-file":
        job.setOutputFormatClass(SequenceFileOutputFormat.class);
        job.setOutputKeyClass(Text.class);
        job.setOutputValueClass(IntWritable.class);
        break;
      default:
        throw new IllegalArgumentException(args[0]);
    }
    finish(job);
  }

  static class OldShops extends MapReduceBase implements org.apache.hadoop.mapred.Mapper<Object, Text, Text, Text> {
    public void map(Object offset, Text line, OutputCollector<Text, Text> out, Reporter reporter) throws IOException {
      out.collect(new Text(field(line, 2)), new Text(field(line, 1)));
    }
  }

  /** It asks twice whether more values come, which is no second loop. */
  static class OldList extends MapReduceBase implements org.apache.hadoop.mapred.Reducer<Text, Text, Text, Text> {
    public void reduce(Text key, Iterator<Text> values, OutputCollector<Text, Text> out, Reporter reporter) throws IOException {
      StringBuilder marks = new StringBuilder();
      while (values.hasNext()) {
        values.next();
        marks.append(values.hasNext() ? "," : ".");
      }
      out.collect(key, new Text(marks.toString()));
    }
  }

  static class Prices extends Mapper<Object, Text, Text, FloatWritable> {
    protected void map(Object offset, Text line, Context context) throws IOException, InterruptedException {
      context.write(new Text(field(line, 2)), new FloatWritable(Float.parseFloat(field(line, 4))));
    }
  }

  static class FloatSum extends Reducer<Text, FloatWritable, Text, FloatWritable> {
    protected void reduce(Text key, Iterable<FloatWritable> values, Context context) throws IOException, InterruptedException {
      float sum = 0;
      for (FloatWritable value : values) sum += value.get();
      context.write(key, new FloatWritable(sum));
    }
  }

  // Each task fills this for itself. In one JVM it would go wrong, and on a cluster it does not.
  static final List<String> top = new ArrayList<>();

  static void offer(String row) {
    top.add(row);
    top.sort(Comparator.reverseOrder());
    if (top.size() > 2) top.remove(2);
  }

  static class TopMapper extends Mapper<Object, Text, NullWritable, Text> {
    protected void map(Object offset, Text line, Context context) {
      offer(line.toString());
    }

    protected void cleanup(Context context) throws IOException, InterruptedException {
      for (String row : top) context.write(NullWritable.get(), new Text(row));
    }
  }

  static class TopReducer extends Reducer<NullWritable, Text, NullWritable, Text> {
    protected void reduce(NullWritable key, Iterable<Text> rows, Context context) throws IOException, InterruptedException {
      rows.forEach(row -> offer(row.toString()));
      for (String row : top) context.write(key, new Text(row));
    }
  }

  static class FirstThenRest extends Reducer<Text, IntWritable, Text, IntWritable> {
    protected void reduce(Text key, Iterable<IntWritable> values, Context context) throws IOException, InterruptedException {
      int largest = values.iterator().next().get();
      if (!values.iterator().hasNext()) context.getCounter("Keys", "With one value").increment(1);
      for (IntWritable value : values) largest = Math.max(largest, value.get());
      write(key, new IntWritable(largest), context);
    }

    void write(Text key, IntWritable value, Context context) throws IOException, InterruptedException {
      context.write(key, value);
    }
  }

  static class MarkedTwice extends Reducer<Text, IntWritable, Text, IntWritable> {
    protected void reduce(Text key, Iterable<IntWritable> values, Context context) throws IOException, InterruptedException {
      MarkableIterator<IntWritable> marked = new MarkableIterator<>(values.iterator());
      marked.mark();
      int total = 0;
      while (marked.hasNext()) total += marked.next().get();
      marked.reset();
      while (marked.hasNext()) context.write(key, new IntWritable(total - marked.next().get()));
    }
  }

  static class ByAmount extends Partitioner<Text, IntWritable> {
    public int getPartition(Text key, IntWritable amount, int reducers) {
      return Math.min(amount.get() / 4, 2);
    }
  }

  static class ByLetter extends Partitioner<Text, IntWritable> {
    public int getPartition(Text key, IntWritable amount, int reducers) {
      return key.charAt(0) < 'n' ? 0 : 4;
    }
  }

  static class Unlisted extends Amounts {
    static List<String> stop = new ArrayList<>();

    protected void setup(Context context) throws IOException {
      stop.addAll(java.nio.file.Files.readAllLines(java.nio.file.Path.of("stop")));
    }

    protected void map(Object offset, Text line, Context context) throws IOException, InterruptedException {
      if (!stop.contains(field(line, 2))) super.map(offset, line, context);
    }
  }

  /** Its bytes depend on a HashMap's order, and it has a field that is only a cache. */
  static class Stripe implements Writable {
    Map<String, Integer> counts = new HashMap<>();
    String lastAdded;

    void add(String shop, int count) {
      counts.merge(lastAdded = shop, count, Integer::sum);
    }

    public void write(DataOutput out) throws IOException {
      out.writeInt(counts.size());
      for (String shop : counts.keySet()) {
        out.writeUTF(shop);
        out.writeInt(counts.get(shop));
      }
    }

    public void readFields(DataInput in) throws IOException {
      counts.clear();
      for (int left = in.readInt(); left > 0; left--) counts.put(in.readUTF(), in.readInt());
    }

    public String toString() {
      return new TreeMap<>(counts).toString();
    }
  }

  static class Stripes extends Mapper<Object, Text, Text, Stripe> {
    protected void map(Object offset, Text line, Context context) throws IOException, InterruptedException {
      Stripe stripe = new Stripe();
      stripe.add(field(line, 1), 1);
      context.write(new Text(field(line, 2)), stripe);
    }
  }

  static class StripeSum extends Reducer<Text, Stripe, Text, Stripe> {
    protected void reduce(Text key, Iterable<Stripe> stripes, Context context) throws IOException, InterruptedException {
      Stripe all = new Stripe();
      for (Stripe stripe : stripes) stripe.counts.forEach(all::add);
      context.write(key, all);
    }
  }

  static class ToOwnFile extends Reducer<Text, IntWritable, Text, IntWritable> {
    MultipleOutputs<Text, IntWritable> outputs;

    protected void setup(Context context) {
      outputs = new MultipleOutputs<>(context);
    }

    protected void reduce(Text key, Iterable<IntWritable> values, Context context) throws IOException, InterruptedException {
      outputs.write(key, new IntWritable(sum(values)), key + "/part");
    }

    protected void cleanup(Context context) throws IOException, InterruptedException {
      outputs.close();
    }
  }
}
