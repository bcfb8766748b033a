package mrlab.trials;

import java.util.List;
import java.util.Map;
import mrlab.trials.Protocol.Request;
import mrlab.trials.Protocol.Variation;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;

/** A driver that copies one line, which makes the JVM load the classes that every job needs. */
public final class WarmUp {
  private WarmUp() {}

  public static void main(String[] args) throws Exception {
    Job job = Job.getInstance();
    FileInputFormat.addInputPath(job, new Path("/input"));
    FileOutputFormat.setOutputPath(job, new Path("/output"));
    job.waitForCompletion(true);
  }

  static Request request() {
    Variation usual = new Variation();
    usual.order = "default";
    usual.copies = List.of();
    Request request = new Request();
    request.uploads = Map.of();
    request.classPath = request.arguments = List.of();
    request.localFiles = Map.of();
    request.settings = Map.of("fs.defaultFS", MemoryFileSystem.ADDRESS.toString());
    request.hdfs = Map.of("/input", "line\n".getBytes());
    request.main = WarmUp.class.getName();
    request.output = "/output";
    request.varied = request.usual = usual;
    request.seconds = 3600;
    return request;
  }
}
