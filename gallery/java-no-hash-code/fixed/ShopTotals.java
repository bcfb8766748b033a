import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Objects;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;

public class ShopTotals {
  public static class ShopProduct implements WritableComparable<ShopProduct> {
    String shop;
    String product;

    @Override
    public void write(DataOutput out) throws IOException {
      out.writeUTF(shop);
      out.writeUTF(product);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      shop = in.readUTF();
      product = in.readUTF();
    }

    @Override
    public int compareTo(ShopProduct other) {
      return shop.equals(other.shop) ? product.compareTo(other.product) : shop.compareTo(other.shop);
    }

    @Override
    public int hashCode() {
      return Objects.hash(shop, product);
    }

    @Override
    public String toString() {
      return shop + " " + product;
    }
  }

  public static class SaleMapper extends Mapper<LongWritable, Text, ShopProduct, IntWritable> {
    @Override
    protected void map(LongWritable offset, Text line, Context context) throws IOException, InterruptedException {
      String[] sale = line.toString().split(",");
      ShopProduct key = new ShopProduct();
      key.shop = sale[1];
      key.product = sale[2];
      context.write(key, new IntWritable(Integer.parseInt(sale[3])));
    }
  }

  public static class SumReducer extends Reducer<ShopProduct, IntWritable, ShopProduct, IntWritable> {
    @Override
    protected void reduce(ShopProduct key, Iterable<IntWritable> amounts, Context context)
        throws IOException, InterruptedException {
      int sum = 0;
      for (IntWritable amount : amounts) {
        sum += amount.get();
      }
      context.write(key, new IntWritable(sum));
    }
  }

  public static void main(String[] args) throws Exception {
    Configuration conf = new Configuration();
    Job job = Job.getInstance(conf);
    job.setJarByClass(ShopTotals.class);
    job.setMapperClass(SaleMapper.class);
    job.setReducerClass(SumReducer.class);
    job.setOutputKeyClass(ShopProduct.class);
    job.setOutputValueClass(IntWritable.class);
    FileInputFormat.addInputPath(job, new Path(args[0]));
    FileOutputFormat.setOutputPath(job, new Path(args[1]));
    System.exit(job.waitForCompletion(true) ? 0 : 1);
  }
}
