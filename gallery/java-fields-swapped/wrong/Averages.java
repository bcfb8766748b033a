import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.DoubleWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;

public class Averages {
  public static class SumAndCount implements Writable {
    int sum;
    int count;

    @Override
    public void write(DataOutput out) throws IOException {
      out.writeInt(sum);
      out.writeInt(count);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      count = in.readInt();
      sum = in.readInt();
    }
  }

  public static class SaleMapper extends Mapper<LongWritable, Text, Text, SumAndCount> {
    @Override
    protected void map(LongWritable offset, Text line, Context context) throws IOException, InterruptedException {
      String[] sale = line.toString().split(",");
      SumAndCount one = new SumAndCount();
      one.sum = Integer.parseInt(sale[3]);
      one.count = 1;
      context.write(new Text(sale[2]), one);
    }
  }

  public static class AverageReducer extends Reducer<Text, SumAndCount, Text, DoubleWritable> {
    @Override
    protected void reduce(Text product, Iterable<SumAndCount> parts, Context context)
        throws IOException, InterruptedException {
      double sum = 0;
      int count = 0;
      for (SumAndCount part : parts) {
        sum += part.sum;
        count += part.count;
      }
      context.write(product, new DoubleWritable(sum / count));
    }
  }

  public static void main(String[] args) throws Exception {
    Configuration conf = new Configuration();
    Job job = Job.getInstance(conf);
    job.setJarByClass(Averages.class);
    job.setMapperClass(SaleMapper.class);
    job.setReducerClass(AverageReducer.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(DoubleWritable.class);
    job.setMapOutputValueClass(SumAndCount.class);
    FileInputFormat.addInputPath(job, new Path(args[0]));
    FileOutputFormat.setOutputPath(job, new Path(args[1]));
    System.exit(job.waitForCompletion(true) ? 0 : 1);
  }
}
