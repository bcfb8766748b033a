import java.io.*;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.*;
import org.apache.hadoop.mapreduce.*;
import org.apache.hadoop.mapreduce.lib.input.*;
import org.apache.hadoop.mapreduce.lib.output.*;

public class Sorted {
  public static class Sale implements WritableComparable<Sale> {
    Text product = new Text();
    int amount;

    public Sale() {}

    Sale(String product, int amount) {
      this.product = new Text(product);
      this.amount = amount;
    }

    public void write(DataOutput out) throws IOException {
      product.write(out);
      out.writeInt(amount);
    }

    public void readFields(DataInput in) throws IOException {
      product.readFields(in);
      amount = in.readInt();
    }

    public int compareTo(Sale other) {
      return product.equals(other.product) ? amount - other.amount : product.compareTo(other.product);
    }
  }

  public static class ByProduct extends Partitioner<Sale, Text> {
    public int getPartition(Sale sale, Text shop, int reducers) {
      return (sale.product.toString().hashCode() & Integer.MAX_VALUE) % reducers;
    }
  }

  public static class SameProduct extends WritableComparator {
    SameProduct() {
      super(Sale.class, true);
    }

    public int compare(WritableComparable a, WritableComparable b) {
      return ((Sale) a).product.compareTo(((Sale) b).product);
    }
  }

  public static class Split extends Mapper<Object, Text, Sale, Text> {
    public void map(Object offset, Text line, Context context) throws IOException, InterruptedException {
      String[] fields = line.toString().split(",");
      context.write(new Sale(fields[0], Integer.parseInt(fields[1])), new Text(fields[2]));
    }
  }

  public static class Mean extends Reducer<Sale, Text, Text, IntWritable> {
    public void reduce(Sale sale, Iterable<Text> counts, Context context) throws IOException, InterruptedException {
      int amounts = 0, items = 0;
      for (Text count : counts) {
        amounts += sale.amount;
        items += Integer.parseInt(count.toString());
      }
      context.write(sale.product, new IntWritable(amounts / items));
    }
  }

  public static void main(String[] args) throws Exception {
    Job job = Job.getInstance();
    job.setJarByClass(Sorted.class);
    job.setMapperClass(Split.class);
    job.setPartitionerClass(ByProduct.class);
    job.setGroupingComparatorClass(SameProduct.class);
    job.setReducerClass(Mean.class);
    job.setMapOutputKeyClass(Sale.class);
    job.setMapOutputValueClass(Text.class);
    FileInputFormat.addInputPath(job, new Path(args[0]));
    FileOutputFormat.setOutputPath(job, new Path(args[1]));
    System.exit(job.waitForCompletion(true) ? 0 : 1);
  }
}
