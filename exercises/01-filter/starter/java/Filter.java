import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;

/** Reads lines such as "09:15:02,/pay,503,120", and should write the server errors. */
public class Filter {
    public static class ErrorMapper extends Mapper<LongWritable, Text, Text, Text> {
        @Override
        protected void map(LongWritable offset, Text line, Context context) throws IOException, InterruptedException {
            String[] fields = line.toString().split(",");
            // TODO: Write the row only if the status is a server error. Hadoop puts a tab between key and value.
            context.write(new Text(fields[0]), new Text(fields[1] + "\t" + fields[2]));
        }
    }

    /** The arguments are the input folder and the output folder. */
    public static void main(String[] args) throws Exception {
        Job job = Job.getInstance(new Configuration(), "filter");
        job.setJarByClass(Filter.class);
        job.setMapperClass(ErrorMapper.class);
        // TODO: Hadoop runs one reducer unless the job sets another number.
        job.setOutputKeyClass(Text.class);
        job.setOutputValueClass(Text.class);
        FileInputFormat.addInputPath(job, new Path(args[0]));
        FileOutputFormat.setOutputPath(job, new Path(args[1]));
        System.exit(job.waitForCompletion(true) ? 0 : 1);
    }
}
