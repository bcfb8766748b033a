package course;

import com.google.gson.JsonParser;
import course.json.CityMapper;
import java.util.List;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.lib.reduce.IntSumReducer;

public class Cities {
  public static void main(String[] args) throws Exception {
    List<String> words = List.of(args);
    if (!words.contains("-input")) {
      System.err.println("usage: Cities -input PATH -output PATH");
      return;
    }
    Job job = Job.getInstance();
    job.setJobName(JsonParser.parseString("cities").getAsString());
    job.setJarByClass(Cities.class);
    job.setMapperClass(CityMapper.class);
    job.setReducerClass(IntSumReducer.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(IntWritable.class);
    FileInputFormat.addInputPath(job, new Path(args[words.indexOf("-input") + 1]));
    FileOutputFormat.setOutputPath(job, new Path(args[words.indexOf("-output") + 1]));
    System.exit(job.waitForCompletion(true) ? 0 : 1);
  }
}
