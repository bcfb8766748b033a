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

/** Reads lines such as "blue moon,12", and should write the five most played songs. */
public class TopSongs {
    public static class PlayMapper extends Mapper<LongWritable, Text, Text, LongWritable> {
        @Override
        protected void map(LongWritable offset, Text line, Context context) throws IOException, InterruptedException {
            String[] fields = line.toString().split(",");
            context.write(new Text(fields[0]), new LongWritable(Long.parseLong(fields[1])));
        }
    }

    public static class TopReducer extends Reducer<Text, LongWritable, Text, LongWritable> {
        @Override
        protected void reduce(Text song, Iterable<LongWritable> plays, Context context)
                throws IOException, InterruptedException {
            long total = 0;
            for (LongWritable count : plays) {
                total += count.get();
            }
            // TODO: This writes every song. Keep the best five. Hadoop reuses `song`, so keep song.toString().
            context.write(song, new LongWritable(total));
        }

        /** Hadoop calls this once, after the reducer's last key. */
        @Override
        protected void cleanup(Context context) throws IOException, InterruptedException {
            // TODO: Write the songs that you kept.
        }
    }

    /** The arguments are the input folder and the output folder. */
    public static void main(String[] args) throws Exception {
        Job job = Job.getInstance(new Configuration(), "top-n");
        job.setJarByClass(TopSongs.class);
        job.setMapperClass(PlayMapper.class);
        job.setReducerClass(TopReducer.class);
        job.setOutputKeyClass(Text.class);
        job.setOutputValueClass(LongWritable.class);
        FileInputFormat.addInputPath(job, new Path(args[0]));
        FileOutputFormat.setOutputPath(job, new Path(args[1]));
        System.exit(job.waitForCompletion(true) ? 0 : 1);
    }
}
