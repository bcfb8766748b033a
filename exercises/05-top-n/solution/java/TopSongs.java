import java.io.IOException;
import java.util.TreeSet;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.input.SequenceFileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.lib.output.SequenceFileOutputFormat;

/** Finds the five most played songs. Each reducer picks its best five, and then one picks the best of those. */
public class TopSongs {
    private static final int TOP = 5;

    private static class Entry implements Comparable<Entry> {
        final String song;
        final long total;

        Entry(String song, long total) {
            this.song = song;
            this.total = total;
        }

        /** The better entry comes first. Without the titles, a TreeSet would take two songs that tie for one. */
        @Override
        public int compareTo(Entry other) {
            return total == other.total ? song.compareTo(other.song) : Long.compare(other.total, total);
        }
    }

    public static class PlayMapper extends Mapper<LongWritable, Text, Text, LongWritable> {
        @Override
        protected void map(LongWritable offset, Text line, Context context) throws IOException, InterruptedException {
            String[] fields = line.toString().split(",");
            context.write(new Text(fields[0]), new LongWritable(Long.parseLong(fields[1])));
        }
    }

    public static class TopReducer extends Reducer<Text, LongWritable, Text, LongWritable> {
        private final TreeSet<Entry> best = new TreeSet<>();

        @Override
        protected void reduce(Text song, Iterable<LongWritable> plays, Context context) {
            long total = 0;
            for (LongWritable count : plays) {
                total += count.get();
            }
            best.add(new Entry(song.toString(), total));
            if (best.size() > TOP) {
                best.pollLast();
            }
        }

        @Override
        protected void cleanup(Context context) throws IOException, InterruptedException {
            for (Entry entry : best) {
                context.write(new Text(entry.song), new LongWritable(entry.total));
            }
        }
    }

    private static Job newJob(String name, Path input, Path output) throws IOException {
        Job job = Job.getInstance(new Configuration(), name);
        job.setJarByClass(TopSongs.class);
        job.setReducerClass(TopReducer.class);
        job.setOutputKeyClass(Text.class);
        job.setOutputValueClass(LongWritable.class);
        FileInputFormat.addInputPath(job, input);
        FileOutputFormat.setOutputPath(job, output);
        return job;
    }

    /** The arguments are the input folder and the output folder. */
    public static void main(String[] args) throws Exception {
        Path shortlists = new Path(args[1] + "-shortlists");
        Job first = newJob("top-n shortlists", new Path(args[0]), shortlists);
        first.setMapperClass(PlayMapper.class);
        first.setOutputFormatClass(SequenceFileOutputFormat.class);
        if (!first.waitForCompletion(true)) {
            System.exit(1);
        }

        // A SequenceFile keeps the types of the keys and values, so this job needs no mapper of its own.
        Job second = newJob("top-n winners", shortlists, new Path(args[1]));
        second.setInputFormatClass(SequenceFileInputFormat.class);
        second.setNumReduceTasks(1);
        boolean succeeded = second.waitForCompletion(true);
        shortlists.getFileSystem(second.getConfiguration()).delete(shortlists, true);
        System.exit(succeeded ? 0 : 1);
    }
}
