import java.io.*;
import java.util.*;
import org.apache.hadoop.io.*;
import org.apache.hadoop.mapreduce.*;

/** Jobs with one fault each. The first argument chooses one, and a comment marks the line that check should name. */
public class Wrong extends Parts {
  static int total;
  static Map<String, Integer> weights;

  public static void main(String[] args) throws Exception {
    Job job = amounts(args, Sum.class);
    switch (args[0]) {
      case "misspelt-map" -> job = job(args[1], args[2], MisspeltMap.class, Sum.class, Text.class, IntWritable.class);
      case "misspelt-cleanup" -> job = amounts(args, MisspeltCleanup.class);
      case "kept-key" -> (job = amounts(args, KeptKey.class)).setNumReduceTasks(1);
      case "kept-list" -> job = job(args[1], args[2], Shops.class, KeptList.class, Text.class, Text.class);
      case "kept-line" -> job = job(args[1], args[2], KeptLine.class, Reducer.class, Text.class, NullWritable.class);
      case "counted-then-summed" -> job = amounts(args, CountedThenSummed.class);
      case "static-total" -> job = job(args[1], args[2], Counting.class, Share.class, Text.class, IntWritable.class);
      case "static-table" -> {
        weights = Map.of("tea", 2);
        job.setMapperClass(Weighted.class);
      }
      case "static-heading" -> job = amounts(args, Heading.class);
      case "static-printed" -> {
        job.setMapperClass(Counting.class);
        job.waitForCompletion(true);
        System.out.println(total); // static-printed
        return;
      }
      case "reused-key-without-hash" -> {
        job = job(args[1], args[2], Names.class, Sum.class, Name.class, IntWritable.class);
        job.setNumReduceTasks(2);
      }
      case "hash-of-more" -> job = job(args[1], args[2], Tagging.class, Sum.class, Tagged.class, IntWritable.class);
      case "short-read" -> job = job(args[1], args[2], Longs.class, Reducer.class, Text.class, Wide.class);
      case "uncleared-list" -> job = job(args[1], args[2], Lists.class, Reducer.class, Text.class, Growing.class);
      case "no-to-string" -> job = job(args[1], args[2], Bare.class, Reducer.class, Text.class, Nameless.class);
      case "heading-by-flag" -> job.setMapperClass(SkipsFirst.class);
      case "rank-in-second-job" -> {
        job(args[1], "between", Amounts.class, Sum.class, Text.class, IntWritable.class).waitForCompletion(true);
        job = job("between", args[2], Swap.class, Rank.class, IntWritable.class, Text.class);
      }
      case "first-value" -> job = job(args[1], args[2], Shops.class, First.class, Text.class, Text.class);
      case "combiner-type" -> (job = amounts(args, Report.class)).setCombinerClass(Report.class);
      case "combiner-counts" -> (job = amounts(args, Count.class)).setCombinerClass(Count.class);
      case "idle-reducer" -> job = amounts(args, Best.class);
      case "bad-line" -> job.setMapperClass(Dates.class);
      case "endless" -> job.setMapperClass(Endless.class);
      default -> throw new IllegalArgumentException(args[0]);
    }
    finish(job);
  }

  static class MisspeltMap extends Mapper<Object, Text, Text, IntWritable> {
    protected void map(LongWritable offset, Text line, Context context) throws IOException, InterruptedException {
      context.write(line, new IntWritable(1)); // misspelt-map
    }
  }

  static class MisspeltCleanup extends Sum<Text> {
    protected void cleanUp(Context context) throws IOException, InterruptedException {
      context.write(new Text("end"), null); // misspelt-cleanup
    }
  }

  static class KeptKey extends Reducer<Text, IntWritable, Text, IntWritable> {
    TreeMap<Integer, Text> byTotal = new TreeMap<>();

    protected void reduce(Text key, Iterable<IntWritable> values, Context context) {
      byTotal.put(sum(values), key); // kept-key
    }

    protected void cleanup(Context context) throws IOException, InterruptedException {
      for (int total : byTotal.keySet()) context.write(byTotal.get(total), new IntWritable(total));
    }
  }

  static class KeptList extends Reducer<Text, Text, Text, Text> {
    protected void reduce(Text key, Iterable<Text> values, Context context) throws IOException, InterruptedException {
      List<Text> shops = new ArrayList<>(); // kept-list
      values.forEach(shops::add);
      Collections.sort(shops);
      context.write(key, new Text(shops.toString()));
    }
  }

  static class KeptLine extends Mapper<Object, Text, Text, NullWritable> {
    List<Text> lines = new ArrayList<>();

    protected void map(Object offset, Text line, Context context) {
      lines.add(line); // kept-line
    }

    protected void cleanup(Context context) throws IOException, InterruptedException {
      for (Text line : lines) context.write(line, NullWritable.get());
    }
  }

  static class CountedThenSummed extends Reducer<Text, IntWritable, Text, IntWritable> {
    protected void reduce(Text key, Iterable<IntWritable> values, Context context) throws IOException, InterruptedException {
      int sum = sum(values);
      int count = 0;
      for (IntWritable value : values) count++; // counted-then-summed
      context.write(key, new IntWritable(sum / count));
    }
  }

  static class Counting extends Amounts {
    protected void map(Object offset, Text line, Context context) throws IOException, InterruptedException {
      total++;
      super.map(offset, line, context);
    }
  }

  static class Share extends Reducer<Text, IntWritable, Text, Text> {
    protected void reduce(Text key, Iterable<IntWritable> values, Context context) throws IOException, InterruptedException {
      context.write(key, new Text(sum(values) + " of " + total)); // static-total
    }
  }

  static class Weighted extends Mapper<Object, Text, Text, IntWritable> {
    protected void map(Object offset, Text line, Context context) throws IOException, InterruptedException {
      context.write(line, new IntWritable(weights.getOrDefault(field(line, 2), 1))); // static-table
    }
  }

  static class Heading extends Sum<Text> {
    static boolean written;

    protected void reduce(Text key, Iterable<IntWritable> values, Context context) throws IOException, InterruptedException {
      if (!written) context.write(new Text("product"), null); // static-heading
      written = true;
      super.reduce(key, values, context);
    }
  }

  static class Names extends Mapper<Object, Text, Name, IntWritable> {
    Name name = new Name();

    protected void map(Object offset, Text line, Context context) throws IOException, InterruptedException {
      name.text = field(line, 2);
      context.write(name, new IntWritable(1));
    }
  }

  static class Tagged extends Name {
    int tag;

    public int hashCode() {
      return text.hashCode() + tag; // hash-of-more
    }
  }

  static class Tagging extends Mapper<Object, Text, Tagged, IntWritable> {
    protected void map(Object offset, Text line, Context context) throws IOException, InterruptedException {
      Tagged key = new Tagged();
      key.text = field(line, 2);
      key.tag = Integer.parseInt(field(line, 3));
      context.write(key, new IntWritable(1));
    }
  }

  static class Wide implements Writable {
    long number = 7;

    public void write(DataOutput out) throws IOException { out.writeInt((int) number); }
    public void readFields(DataInput in) throws IOException { number = in.readLong(); } // short-read
  }

  static class Longs extends Mapper<Object, Text, Text, Wide> {
    protected void map(Object offset, Text line, Context context) throws IOException, InterruptedException {
      context.write(line, new Wide());
    }
  }

  static class Growing implements Writable {
    List<String> items = new ArrayList<>();

    public void write(DataOutput out) throws IOException { out.writeUTF(String.join(",", items)); }
    public void readFields(DataInput in) throws IOException { items.add(in.readUTF()); } // uncleared-list
    public String toString() { return items.toString(); }
  }

  static class Lists extends Mapper<Object, Text, Text, Growing> {
    protected void map(Object offset, Text line, Context context) throws IOException, InterruptedException {
      Growing value = new Growing();
      value.items.add(field(line, 1));
      context.write(new Text(field(line, 2)), value);
    }
  }

  static class Nameless implements Writable {
    public void write(DataOutput out) {}
    public void readFields(DataInput in) {}
  }

  static class Bare extends Mapper<Object, Text, Text, Nameless> {
    protected void map(Object offset, Text line, Context context) throws IOException, InterruptedException {
      context.write(line, new Nameless());
    }
  }

  static class SkipsFirst extends Amounts {
    boolean started;

    protected void map(Object offset, Text line, Context context) throws IOException, InterruptedException {
      if (started) super.map(offset, line, context); // heading-by-flag
      started = true;
    }
  }

  static class Swap extends Mapper<Object, Text, IntWritable, Text> {
    protected void map(Object offset, Text line, Context context) throws IOException, InterruptedException {
      String[] row = line.toString().split("\t");
      context.write(new IntWritable(Integer.parseInt(row[1])), new Text(row[0]));
    }
  }

  static class Rank extends Reducer<IntWritable, Text, IntWritable, Text> {
    int rank;

    protected void reduce(IntWritable key, Iterable<Text> values, Context context) throws IOException, InterruptedException {
      rank++; // rank-in-second-job
      for (Text value : values) context.write(new IntWritable(rank), value);
    }
  }

  static class First extends Reducer<Text, Text, Text, Text> {
    protected void reduce(Text key, Iterable<Text> values, Context context) throws IOException, InterruptedException {
      context.write(key, values.iterator().next()); // first-value
    }
  }

  static class Report extends Reducer<Text, IntWritable, Text, Text> {
    protected void reduce(Text key, Iterable<IntWritable> values, Context context) throws IOException, InterruptedException {
      context.write(key, new Text(sum(values) + " sold")); // combiner-type
    }
  }

  static class Count extends Reducer<Text, IntWritable, Text, IntWritable> {
    protected void reduce(Text key, Iterable<IntWritable> values, Context context) throws IOException, InterruptedException {
      int count = 0; // combiner-counts
      for (IntWritable value : values) count++;
      context.write(key, new IntWritable(count));
    }
  }

  static class Best extends Sum<Text> {
    String last;

    protected void reduce(Text key, Iterable<IntWritable> values, Context context) throws IOException, InterruptedException {
      super.reduce(key, values, context);
      last = key.toString();
    }

    protected void cleanup(Context context) {
      context.setStatus(last.toUpperCase());
    }
  }

  static class Dates extends Mapper<Object, Text, Text, IntWritable> {
    protected void map(Object offset, Text line, Context context) throws IOException, InterruptedException {
      context.write(line, new IntWritable(100 / (Integer.parseInt(field(line, 3)) - 9))); // bad-line
    }
  }

  static class Endless extends Mapper<Object, Text, Text, IntWritable> {
    protected void map(Object offset, Text line, Context context) {
      while (line.getLength() > 0) Thread.onSpinWait(); // endless
    }
  }
}
