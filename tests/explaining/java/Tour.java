import java.io.BufferedWriter;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.util.Iterator;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.*;
import org.apache.hadoop.io.compress.GzipCodec;
import org.apache.hadoop.mapred.JobClient;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapReduceBase;
import org.apache.hadoop.mapred.OutputCollector;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapreduce.*;
import org.apache.hadoop.mapreduce.lib.input.*;
import org.apache.hadoop.mapreduce.lib.map.InverseMapper;
import org.apache.hadoop.mapreduce.lib.output.*;

/** Runs one job of each shape that the page draws, on lines such as "ann,math,90". */
public class Tour {
    // Job 1 counts each subject's marks, with the mapred interface and a combiner, into SequenceFiles.
    public static class Subjects extends MapReduceBase
            implements org.apache.hadoop.mapred.Mapper<LongWritable, Text, Text, IntWritable> {
        public void map(LongWritable at, Text line, OutputCollector<Text, IntWritable> out, Reporter r) throws IOException {
            out.collect(new Text(line.toString().split(",")[1]), new IntWritable(1));
        }
    }

    public static class Sum extends MapReduceBase
            implements org.apache.hadoop.mapred.Reducer<Text, IntWritable, Text, IntWritable> {
        public void reduce(Text key, Iterator<IntWritable> ones, OutputCollector<Text, IntWritable> out, Reporter r)
                throws IOException {
            int sum = 0;
            while (ones.hasNext()) {
                sum += ones.next().get();
            }
            out.collect(key, new IntWritable(sum));
        }
    }

    // Job 2 sorts the counts downwards, and its reducer stops after the first.
    public static class Downwards extends WritableComparator {
        public Downwards() {
            super(IntWritable.class, true);
        }

        @Override
        public int compare(WritableComparable one, WritableComparable other) {
            return ((IntWritable) other).get() - ((IntWritable) one).get(); // the sort order
        }
    }

    public static class First extends Reducer<IntWritable, Text, Text, NullWritable> {
        @Override
        public void run(Context context) throws IOException, InterruptedException {
            setup(context);
            context.nextKey();
            reduce(context.getCurrentKey(), context.getValues(), context);
            cleanup(context);
        }

        @Override
        protected void setup(Context context) throws IOException, InterruptedException {
            context.write(new Text("heading"), NullWritable.get());
        }

        @Override
        protected void reduce(IntWritable count, Iterable<Text> subjects, Context context)
                throws IOException, InterruptedException {
            context.write(subjects.iterator().next(), NullWritable.get());
        }

        @Override
        protected void cleanup(Context context) throws IOException, InterruptedException {
            context.write(new Text("footer"), NullWritable.get());
        }
    }

    // Job 3 has no reducer, and sends the low marks to a file of their own.
    public static class Passes extends Mapper<LongWritable, Text, Text, NullWritable> {
        private MultipleOutputs<Text, NullWritable> outputs;

        @Override
        protected void setup(Context context) {
            outputs = new MultipleOutputs<>(context);
        }

        @Override
        protected void map(LongWritable at, Text line, Context context) throws IOException, InterruptedException {
            String[] fields = line.toString().split(",");
            if (Integer.parseInt(fields[2]) >= 60) {
                context.write(new Text(fields[0]), NullWritable.get());
            } else {
                outputs.write(new Text(fields[0] + " failed"), NullWritable.get(), "low");
            }
        }

        @Override
        protected void cleanup(Context context) throws IOException, InterruptedException {
            outputs.close();
        }
    }

    // Job 4 has a mapper for each input, a value with no toString(), a partitioner that reads it, and named outputs.
    public static class Mark implements Writable {
        int points;

        static Mark of(int points) {
            Mark mark = new Mark();
            mark.points = points;
            return mark;
        }

        public void write(DataOutput out) throws IOException {
            out.writeInt(points);
        }

        public void readFields(DataInput in) throws IOException {
            points = in.readInt();
        }
    }

    public static class Marks extends Mapper<LongWritable, Text, Text, Mark> {
        @Override
        protected void map(LongWritable at, Text line, Context context) throws IOException, InterruptedException {
            String[] fields = line.toString().split(",");
            context.write(new Text(fields[0]), Mark.of(Integer.parseInt(fields[2])));
        }
    }

    public static class Bonus extends Mapper<LongWritable, Text, Text, Mark> {
        @Override
        protected void map(LongWritable at, Text name, Context context) throws IOException, InterruptedException {
            context.write(name, Mark.of(100));
        }
    }

    public static class ByPoints extends Partitioner<Text, Mark> {
        @Override
        public int getPartition(Text name, Mark mark, int reducers) {
            return mark.points >= 60 ? 1 : 0; // the partition
        }
    }

    public static class Totals extends Reducer<Text, Mark, Text, IntWritable> {
        private MultipleOutputs<Text, IntWritable> outputs;

        @Override
        protected void setup(Context context) {
            outputs = new MultipleOutputs<>(context);
        }

        @Override
        protected void reduce(Text name, Iterable<Mark> marks, Context context) throws IOException, InterruptedException {
            int total = 0;
            for (Mark mark : marks) {
                total += mark.points;
            }
            if (total > 300) {
                outputs.write("best", new Text("best"), new IntWritable(total));
            } else {
                context.write(name, new IntWritable(total));
            }
        }

        @Override
        protected void cleanup(Context context) throws IOException, InterruptedException {
            outputs.close();
        }
    }

    // Job 5 adds up in its mapper. Its reducer writes a compressed part file, and another file through a buffer.
    public static class InMapper extends Mapper<LongWritable, Text, Text, IntWritable> {
        private final Map<String, Integer> counts = new TreeMap<>();

        @Override
        protected void map(LongWritable at, Text line, Context context) {
            counts.merge(line.toString().split(",")[0], 1, Integer::sum);
        }

        @Override
        protected void cleanup(Context context) throws IOException, InterruptedException {
            System.out.println("names: " + counts.size());
            for (Map.Entry<String, Integer> count : counts.entrySet()) {
                context.write(new Text(count.getKey()), new IntWritable(count.getValue()));
            }
        }
    }

    public static class Buffers extends Reducer<Text, IntWritable, Text, IntWritable> {
        private Writer log;

        @Override
        protected void setup(Context context) throws IOException {
            Path file = new Path("/tmp/log.txt");
            log = new BufferedWriter(new OutputStreamWriter(FileSystem.get(context.getConfiguration()).create(file), "UTF-8"));
        }

        @Override
        protected void reduce(Text name, Iterable<IntWritable> counts, Context context) throws IOException, InterruptedException {
            log.flush(); // The line of the group before reaches the file only now.
            log.write("saw " + name + "\n");
            context.write(name, counts.iterator().next());
        }

        @Override
        protected void cleanup(Context context) throws IOException {
            log.close();
        }
    }

    // Jobs 6 to 10 are a loop, in which the driver renames each result to the one path that every round reads.
    public static class Doubles extends Mapper<Text, Text, Text, IntWritable> {
        @Override
        protected void map(Text name, Text count, Context context) throws IOException, InterruptedException {
            context.write(name, new IntWritable(2 * Integer.parseInt(count.toString())));
        }
    }

    static Job job(Class<? extends Mapper> mapper, Class<?> key, Class<?> value, String in, String out) throws IOException {
        Job job = Job.getInstance(new Configuration());
        job.setJarByClass(Tour.class);
        job.setMapperClass(mapper);
        job.setOutputKeyClass(key);
        job.setOutputValueClass(value);
        if (in != null) {
            FileInputFormat.addInputPaths(job, in);
        }
        FileOutputFormat.setOutputPath(job, new Path(out));
        return job;
    }

    public static void main(String[] args) throws Exception {
        JobConf old = new JobConf(Tour.class);
        old.setMapperClass(Subjects.class);
        old.setCombinerClass(Sum.class);
        old.setReducerClass(Sum.class);
        old.setOutputKeyClass(Text.class);
        old.setOutputValueClass(IntWritable.class);
        old.setOutputFormat(org.apache.hadoop.mapred.SequenceFileOutputFormat.class);
        old.setNumMapTasks(2);
        old.setNumReduceTasks(2);
        org.apache.hadoop.mapred.FileInputFormat.addInputPaths(old, args[0]);
        org.apache.hadoop.mapred.FileOutputFormat.setOutputPath(old, new Path("counts"));
        JobClient.runJob(old);

        Job job = job(InverseMapper.class, IntWritable.class, Text.class, "counts", "top");
        job.setInputFormatClass(SequenceFileInputFormat.class);
        job.setSortComparatorClass(Downwards.class);
        job.setReducerClass(First.class);
        job.waitForCompletion(false);

        job = job(Passes.class, Text.class, NullWritable.class, args[0], "passes");
        job.setNumReduceTasks(0);
        job.waitForCompletion(false);

        job = job(Mapper.class, Text.class, Mark.class, null, "totals");
        MultipleInputs.addInputPath(job, new Path(args[0]), TextInputFormat.class, Marks.class);
        MultipleInputs.addInputPath(job, new Path("passes/part-m-00000"), TextInputFormat.class, Bonus.class);
        MultipleOutputs.addNamedOutput(job, "best", TextOutputFormat.class, Text.class, IntWritable.class);
        job.setPartitionerClass(ByPoints.class);
        job.setReducerClass(Totals.class);
        job.setNumReduceTasks(2);
        job.waitForCompletion(false);

        job = job(InMapper.class, Text.class, IntWritable.class, args[0], "loop");
        job.setReducerClass(Buffers.class);
        FileOutputFormat.setOutputCompressorClass(job, GzipCodec.class);
        job.waitForCompletion(false);

        FileSystem files = FileSystem.get(new Configuration());
        for (int round = 0; round < 5; round++) {
            job = job(Doubles.class, Text.class, IntWritable.class, "loop", "next");
            job.setInputFormatClass(KeyValueTextInputFormat.class);
            job.waitForCompletion(false);
            files.delete(new Path("loop"), true);
            files.rename(new Path("next"), new Path("loop"));
        }
        files.rename(new Path("loop"), new Path(args[1]));
    }
}
