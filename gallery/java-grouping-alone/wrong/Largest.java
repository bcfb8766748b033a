import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Objects;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;

public class Largest {
  public static class Sale implements WritableComparable<Sale> {
    String product;
    int amount;

    @Override
    public void write(DataOutput out) throws IOException {
      out.writeUTF(product);
      out.writeInt(amount);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      product = in.readUTF();
      amount = in.readInt();
    }

    @Override
    public int compareTo(Sale other) {
      return product.equals(other.product) ? Integer.compare(other.amount, amount) : product.compareTo(other.product);
    }

    @Override
    public int hashCode() {
      return Objects.hash(product, amount);
    }

    @Override
    public String toString() {
      return product + " " + amount;
    }
  }

  public static class SameProduct extends WritableComparator {
    public SameProduct() {
      super(Sale.class, true);
    }

    @Override
    public int compare(WritableComparable one, WritableComparable other) {
      return ((Sale) one).product.compareTo(((Sale) other).product);
    }
  }

  public static class SaleMapper extends Mapper<LongWritable, Text, Sale, NullWritable> {
    @Override
    protected void map(LongWritable offset, Text line, Context context) throws IOException, InterruptedException {
      String[] sale = line.toString().split(",");
      Sale key = new Sale();
      key.product = sale[2];
      key.amount = Integer.parseInt(sale[3]);
      context.write(key, NullWritable.get());
    }
  }

  public static class FirstReducer extends Reducer<Sale, NullWritable, Sale, NullWritable> {
    @Override
    protected void reduce(Sale largest, Iterable<NullWritable> unused, Context context)
        throws IOException, InterruptedException {
      context.write(largest, NullWritable.get());
    }
  }

  public static void main(String[] args) throws Exception {
    Configuration conf = new Configuration();
    Job job = Job.getInstance(conf);
    job.setJarByClass(Largest.class);
    job.setMapperClass(SaleMapper.class);
    job.setReducerClass(FirstReducer.class);
    job.setOutputKeyClass(Sale.class);
    job.setOutputValueClass(NullWritable.class);
    job.setGroupingComparatorClass(SameProduct.class);
    FileInputFormat.addInputPath(job, new Path(args[0]));
    FileOutputFormat.setOutputPath(job, new Path(args[1]));
    System.exit(job.waitForCompletion(true) ? 0 : 1);
  }
}
