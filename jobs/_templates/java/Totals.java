import java.io.IOException;
import org.apache.hadoop.conf.Configured;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.util.Tool;
import org.apache.hadoop.util.ToolRunner;

/** Reads lines such as "apples,3", and writes each product's total. */
public class Totals extends Configured implements Tool {
    public static class AmountMapper extends Mapper<LongWritable, Text, Text, LongWritable> {
        @Override
        protected void map(LongWritable offset, Text line, Context context) throws IOException, InterruptedException {
            if (!line.toString().trim().isEmpty()) {
                String[] fields = line.toString().split(",");
                context.write(new Text(fields[0].trim()), new LongWritable(Long.parseLong(fields[1].trim())));
            }
        }
    }

    public static class TotalReducer extends Reducer<Text, LongWritable, Text, LongWritable> {
        @Override
        protected void reduce(Text product, Iterable<LongWritable> amounts, Context context)
                throws IOException, InterruptedException {
            long total = 0;
            for (LongWritable amount : amounts) {
                total += amount.get();
            }
            context.write(product, new LongWritable(total));
        }
    }

    /** The last two arguments are the input and the output. */
    @Override
    public int run(String[] args) throws Exception {
        Job job = Job.getInstance(getConf());
        job.setJarByClass(Totals.class);
        job.setMapperClass(AmountMapper.class);
        job.setReducerClass(TotalReducer.class);
        job.setOutputKeyClass(Text.class);
        job.setOutputValueClass(LongWritable.class);
        FileInputFormat.addInputPaths(job, args[args.length - 2]);
        FileOutputFormat.setOutputPath(job, new Path(args[args.length - 1]));
        return job.waitForCompletion(true) ? 0 : 1;
    }

    public static void main(String[] args) throws Exception {
        System.exit(ToolRunner.run(new Totals(), args));
    }
}
