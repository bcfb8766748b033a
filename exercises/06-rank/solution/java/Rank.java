import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;

/** Writes the numbers from the smallest up, each after its rank. */
public class Rank {
    /** Makes each number an IntWritable key, which the shuffle sorts as a number. */
    public static class NumberMapper extends Mapper<LongWritable, Text, IntWritable, NullWritable> {
        @Override
        protected void map(LongWritable offset, Text line, Context context) throws IOException, InterruptedException {
            context.write(new IntWritable(Integer.parseInt(line.toString())), NullWritable.get());
        }
    }

    public static class RankReducer extends Reducer<IntWritable, NullWritable, LongWritable, IntWritable> {
        private long written = 0;

        @Override
        protected void reduce(IntWritable number, Iterable<NullWritable> repeats, Context context)
                throws IOException, InterruptedException {
            LongWritable rank = new LongWritable(written + 1);
            for (NullWritable repeat : repeats) {
                context.write(rank, number);
                written++;
            }
        }
    }

    /** The arguments are the input folder and the output folder. */
    public static void main(String[] args) throws Exception {
        Job job = Job.getInstance(new Configuration(), "rank");
        job.setJarByClass(Rank.class);
        job.setMapperClass(NumberMapper.class);
        job.setReducerClass(RankReducer.class);
        job.setNumReduceTasks(1); // Only a reducer that sees all the numbers can count the smaller ones.
        job.setMapOutputKeyClass(IntWritable.class);
        job.setMapOutputValueClass(NullWritable.class);
        job.setOutputKeyClass(LongWritable.class);
        job.setOutputValueClass(IntWritable.class);
        FileInputFormat.addInputPath(job, new Path(args[0]));
        FileOutputFormat.setOutputPath(job, new Path(args[1]));
        System.exit(job.waitForCompletion(true) ? 0 : 1);
    }
}
