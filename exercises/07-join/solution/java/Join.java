import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Partitioner;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;

/**
 * Writes each order with its customer's name, by a reduce-side join. A key is the customer's id, a tab and a tag.
 * "customer" sorts before "order", so the name arrives first, and no order need be kept.
 */
public class Join {
    private static String idOf(Object key) {
        return key.toString().split("\t")[0];
    }

    public static class TagMapper extends Mapper<LongWritable, Text, Text, Text> {
        private boolean readsCustomers;

        @Override
        protected void setup(Context context) {
            readsCustomers = ((FileSplit) context.getInputSplit()).getPath().getName().equals("customers.csv");
        }

        @Override
        protected void map(LongWritable offset, Text line, Context context) throws IOException, InterruptedException {
            String[] fields = line.toString().split(",");
            if (readsCustomers) {
                context.write(new Text(fields[0] + "\tcustomer"), new Text(fields[1]));
            } else {
                context.write(new Text(fields[1] + "\torder"), new Text(fields[0] + "\t" + fields[2]));
            }
        }
    }

    /** Sends a customer and its orders to one reducer. */
    public static class IdPartitioner extends Partitioner<Text, Text> {
        @Override
        public int getPartition(Text key, Text value, int reducers) {
            return Math.floorMod(idOf(key).hashCode(), reducers);
        }
    }

    /** Gives a customer and its orders to one call of reduce. */
    public static class IdComparator extends WritableComparator {
        public IdComparator() {
            super(Text.class, true);
        }

        @Override
        @SuppressWarnings("rawtypes")
        public int compare(WritableComparable left, WritableComparable right) {
            return idOf(left).compareTo(idOf(right));
        }
    }

    public static class JoinReducer extends Reducer<Text, Text, Text, Text> {
        @Override
        protected void reduce(Text key, Iterable<Text> rows, Context context)
                throws IOException, InterruptedException {
            String name = null;
            for (Text row : rows) {
                // With each value, Hadoop refills `key` with that value's own key.
                if (key.toString().endsWith("\tcustomer")) {
                    name = row.toString();
                } else if (name != null) {
                    String[] order = row.toString().split("\t");
                    context.write(new Text(order[0]), new Text(name + "\t" + order[1]));
                }
            }
        }
    }

    /** The arguments are the input folder and the output folder. */
    public static void main(String[] args) throws Exception {
        Job job = Job.getInstance(new Configuration(), "join");
        job.setJarByClass(Join.class);
        job.setMapperClass(TagMapper.class);
        job.setPartitionerClass(IdPartitioner.class);
        job.setGroupingComparatorClass(IdComparator.class);
        job.setReducerClass(JoinReducer.class);
        job.setOutputKeyClass(Text.class);
        job.setOutputValueClass(Text.class);
        FileInputFormat.addInputPath(job, new Path(args[0]));
        FileOutputFormat.setOutputPath(job, new Path(args[1]));
        System.exit(job.waitForCompletion(true) ? 0 : 1);
    }
}
