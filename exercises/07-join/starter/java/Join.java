import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;

/** Reads lines of customers.csv and of orders.csv, and should write each order with its customer's name. */
public class Join {
    public static class TagMapper extends Mapper<LongWritable, Text, Text, Text> {
        private boolean readsCustomers;

        /** A mapper reads a piece of one file, and Hadoop says which. */
        @Override
        protected void setup(Context context) {
            readsCustomers = ((FileSplit) context.getInputSplit()).getPath().getName().equals("customers.csv");
        }

        @Override
        protected void map(LongWritable offset, Text line, Context context) throws IOException, InterruptedException {
            String[] fields = line.toString().split(",");
            if (readsCustomers) {
                context.write(new Text(fields[0]), new Text("customer\t" + fields[1]));
            }
            // TODO: Write each order so that it meets its customer.
        }
    }

    public static class JoinReducer extends Reducer<Text, Text, Text, Text> {
        @Override
        protected void reduce(Text customer, Iterable<Text> rows, Context context)
                throws IOException, InterruptedException {
            // The rows can be read only once, and Hadoop reuses `row`. To keep one, keep row.toString().
            for (Text row : rows) {
                // TODO: This shows what arrives. Write the joined rows in its place.
                context.write(customer, row);
            }
        }
    }

    /** The arguments are the input folder and the output folder. */
    public static void main(String[] args) throws Exception {
        Job job = Job.getInstance(new Configuration(), "join");
        job.setJarByClass(Join.class);
        job.setMapperClass(TagMapper.class);
        job.setReducerClass(JoinReducer.class);
        job.setOutputKeyClass(Text.class);
        job.setOutputValueClass(Text.class);
        FileInputFormat.addInputPath(job, new Path(args[0]));
        FileOutputFormat.setOutputPath(job, new Path(args[1]));
        System.exit(job.waitForCompletion(true) ? 0 : 1);
    }
}
