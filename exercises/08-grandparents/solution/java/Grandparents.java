import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;

/** Writes each of a person's children with each of that person's parents. */
public class Grandparents {
    public static class RelativeMapper extends Mapper<LongWritable, Text, Text, Text> {
        @Override
        protected void map(LongWritable offset, Text line, Context context) throws IOException, InterruptedException {
            String[] names = line.toString().split(",");
            context.write(new Text(names[0]), new Text("parent\t" + names[1]));
            context.write(new Text(names[1]), new Text("child\t" + names[0]));
        }
    }

    public static class PairReducer extends Reducer<Text, Text, Text, Text> {
        @Override
        protected void reduce(Text person, Iterable<Text> relatives, Context context)
                throws IOException, InterruptedException {
            List<String> children = new ArrayList<>();
            List<String> parents = new ArrayList<>();
            // The two kinds come in any order, so nothing can be written before the last value.
            for (Text relative : relatives) {
                String[] fields = relative.toString().split("\t");
                if (fields[0].equals("child")) {
                    children.add(fields[1]);
                } else {
                    parents.add(fields[1]);
                }
            }
            for (String grandchild : children) {
                for (String grandparent : parents) {
                    context.write(new Text(grandchild), new Text(grandparent));
                }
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
