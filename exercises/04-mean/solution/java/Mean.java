import java.io.IOException;
import java.util.Locale;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;

/** Writes each key's mean. Only the reducer divides, because a mean of means is not the mean. */
public class Mean {
    /** Adds up values that each hold a sum, a tab and a count. */
    private static class Totals {
        long sum;
        long count;

        Totals(Iterable<Text> parts) {
            for (Text part : parts) {
                String[] numbers = part.toString().split("\t");
                sum += Long.parseLong(numbers[0]);
                count += Long.parseLong(numbers[1]);
            }
        }
    }

    public static class NumberMapper extends Mapper<LongWritable, Text, Text, Text> {
        @Override
        protected void map(LongWritable offset, Text line, Context context) throws IOException, InterruptedException {
            String[] fields = line.toString().split(",");
            context.write(new Text(fields[0]), new Text(fields[1] + "\t1"));
        }
    }

    public static class SumCombiner extends Reducer<Text, Text, Text, Text> {
        @Override
        protected void reduce(Text key, Iterable<Text> parts, Context context)
                throws IOException, InterruptedException {
            Totals totals = new Totals(parts);
            context.write(key, new Text(totals.sum + "\t" + totals.count));
        }
    }

    public static class MeanReducer extends Reducer<Text, Text, Text, Text> {
        @Override
        protected void reduce(Text key, Iterable<Text> parts, Context context)
                throws IOException, InterruptedException {
            Totals totals = new Totals(parts);
            // Without a locale, some machines would write a decimal comma.
            context.write(key, new Text(String.format(Locale.ROOT, "%.2f", (double) totals.sum / totals.count)));
        }
    }

    /** The arguments are the input folder and the output folder. */
    public static void main(String[] args) throws Exception {
        Job job = Job.getInstance(new Configuration(), "mean");
        job.setJarByClass(Mean.class);
        job.setMapperClass(NumberMapper.class);
        job.setCombinerClass(SumCombiner.class);
        job.setReducerClass(MeanReducer.class);
        job.setOutputKeyClass(Text.class);
        job.setOutputValueClass(Text.class);
        FileInputFormat.addInputPath(job, new Path(args[0]));
        FileOutputFormat.setOutputPath(job, new Path(args[1]));
        System.exit(job.waitForCompletion(true) ? 0 : 1);
    }
}
