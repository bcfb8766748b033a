import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;

/** Reads lines that each hold a whole number, and should write each number after its rank. */
public class Rank {
    public static class NumberMapper extends Mapper<LongWritable, Text, Text, NullWritable> {
        @Override
        protected void map(LongWritable offset, Text line, Context context) throws IOException, InterruptedException {
            // TODO: The key's class decides the order, and Text puts 10 before 9.
            context.write(line, NullWritable.get());
        }
    }

    public static class RankReducer extends Reducer<Text, NullWritable, LongWritable, Text> {
        @Override
        protected void reduce(Text number, Iterable<NullWritable> repeats, Context context)
                throws IOException, InterruptedException {
            // TODO: Work out the rank. A field of this class keeps its value from one key to the next.
            LongWritable rank = new LongWritable(1);
            for (NullWritable repeat : repeats) {
                context.write(rank, number);
            }
        }
    }

    /** The arguments are the input folder and the output folder. */
    public static void main(String[] args) throws Exception {
        Job job = Job.getInstance(new Configuration(), "rank");
        job.setJarByClass(Rank.class);
        job.setMapperClass(NumberMapper.class);
        job.setReducerClass(RankReducer.class);
        job.setMapOutputKeyClass(Text.class);
        job.setMapOutputValueClass(NullWritable.class);
        job.setOutputKeyClass(LongWritable.class);
        job.setOutputValueClass(Text.class);
        FileInputFormat.addInputPath(job, new Path(args[0]));
        FileOutputFormat.setOutputPath(job, new Path(args[1]));
        System.exit(job.waitForCompletion(true) ? 0 : 1);
    }
}
