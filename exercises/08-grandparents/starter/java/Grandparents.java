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

/** Reads lines such as "Ann,Mei", which says that Mei is a parent of Ann, and should write the grandparents. */
public class Grandparents {
    public static class RelativeMapper extends Mapper<LongWritable, Text, Text, Text> {
        @Override
        protected void map(LongWritable offset, Text line, Context context) throws IOException, InterruptedException {
            String[] names = line.toString().split(",");
            // TODO: This tells the child's reducer about the parent. What else must a reducer know?
            context.write(new Text(names[0]), new Text("parent\t" + names[1]));
        }
    }

    public static class PairReducer extends Reducer<Text, Text, Text, Text> {
        @Override
        protected void reduce(Text person, Iterable<Text> relatives, Context context)
                throws IOException, InterruptedException {
            // The values can be read only once, and Hadoop reuses `relative`. To keep one, keep a String.
            for (Text relative : relatives) {
                String[] fields = relative.toString().split("\t");
                // TODO: This writes parents. Write grandparents in their place.
                context.write(person, new Text(fields[1]));
            }
        }
    }

    /** The arguments are the input folder and the output folder. */
    public static void main(String[] args) throws Exception {
        Job job = Job.getInstance(new Configuration(), "grandparents");
        job.setJarByClass(Grandparents.class);
        job.setMapperClass(RelativeMapper.class);
        job.setReducerClass(PairReducer.class);
        job.setOutputKeyClass(Text.class);
        job.setOutputValueClass(Text.class);
        FileInputFormat.addInputPath(job, new Path(args[0]));
        FileOutputFormat.setOutputPath(job, new Path(args[1]));
        System.exit(job.waitForCompletion(true) ? 0 : 1);
    }
}
