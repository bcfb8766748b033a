import java.io.IOException;
import java.util.*;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.*;
import org.apache.hadoop.mapred.*;

public class OldApi {
  public static class Split extends MapReduceBase implements Mapper<LongWritable, Text, Text, Text> {
    public void map(LongWritable offset, Text line, OutputCollector<Text, Text> output, Reporter reporter)
        throws IOException {
      StringTokenizer fields = new StringTokenizer(line.toString(), ",");
      line.set(fields.nextToken());
      output.collect(line, new Text(fields.nextToken()));
    }
  }

  public static class Sum extends MapReduceBase implements Reducer<Text, Text, Text, Text> {
    public void reduce(Text product, Iterator<Text> amounts, OutputCollector<Text, Text> output, Reporter reporter)
        throws IOException {
      int sum = 0;
      while (amounts.hasNext()) {
        sum += Integer.parseInt(amounts.next().toString());
      }
      output.collect(product, new Text("" + sum));
    }
  }

  public static void main(String[] args) throws Exception {
    JobConf conf = new JobConf(OldApi.class);
    conf.setNumMapTasks(1);
    conf.setMapperClass(Split.class);
    conf.setReducerClass(Sum.class);
    conf.setOutputKeyClass(Text.class);
    conf.setOutputValueClass(Text.class);
    FileInputFormat.setInputPaths(conf, new Path(args[0]));
    FileOutputFormat.setOutputPath(conf, new Path(args[1]));
    JobClient.runJob(conf);
  }
}
