import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;

/** Adds up each product's units and revenue. */
public class Sums {
    private static final String HEADING = "product,quantity,price";

    public static class SaleMapper extends Mapper<LongWritable, Text, Text, Text> {
        @Override
        protected void map(LongWritable offset, Text line, Context context) throws IOException, InterruptedException {
            if (!line.toString().equals(HEADING)) {
                String[] fields = line.toString().split(",");
                long quantity = Long.parseLong(fields[1]);
                long revenue = quantity * Long.parseLong(fields[2]);
                context.write(new Text(fields[0]), new Text(quantity + "\t" + revenue));
            }
        }
    }

    public static class SumReducer extends Reducer<Text, Text, Text, Text> {
        @Override
        protected void reduce(Text product, Iterable<Text> sales, Context context)
                throws IOException, InterruptedException {
            long units = 0;
            long revenue = 0;
            for (Text sale : sales) {
                String[] numbers = sale.toString().split("\t");
                units += Long.parseLong(numbers[0]);
                revenue += Long.parseLong(numbers[1]);
            }
            context.write(product, new Text(units + "\t" + revenue));
        }
    }

    /** The arguments are the input folder and the output folder. */
    public static void main(String[] args) throws Exception {
        Job job = Job.getInstance(new Configuration(), "sums");
        job.setJarByClass(Sums.class);
        job.setMapperClass(SaleMapper.class);
        job.setCombinerClass(SumReducer.class); // It writes what it reads, and a sum of sums is the sum.
        job.setReducerClass(SumReducer.class);
        job.setOutputKeyClass(Text.class);
        job.setOutputValueClass(Text.class);
        FileInputFormat.addInputPath(job, new Path(args[0]));
        FileOutputFormat.setOutputPath(job, new Path(args[1]));
        System.exit(job.waitForCompletion(true) ? 0 : 1);
    }
}
