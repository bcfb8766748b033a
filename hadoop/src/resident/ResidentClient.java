package mrlab.resident;

import java.io.File;
import java.util.List;
import mrlab.FailureReport;
import org.apache.hadoop.streaming.StreamJob;
import org.apache.hadoop.util.ToolRunner;

/** Does the work of `hadoop jar` for Hadoop Streaming's own jar. */
public final class ResidentClient extends Resident {
  public static void main(String[] arguments) {
    new ResidentClient().serve();
  }

  @Override
  boolean suits(List<String> arguments) {
    return Suitability.suitsClient(afterTheJar(arguments));
  }

  @Override
  void run(StandIn standIn) throws Exception {
    Streaming job = new Streaming();
    int status = ToolRunner.run(job, afterTheJar(standIn.arguments).toArray(String[]::new));
    if (status != 0) {
      System.err.println("Streaming Command Failed!");
    }
    FailureReport.printPending();
    job.deleteJar();
    forgetJob();
    standIn.release(status);
  }

  private static List<String> afterTheJar(List<String> arguments) {
    return arguments.subList(1, arguments.size());
  }

  private static final class Streaming extends StreamJob {
    /** Hadoop packs a jar for each job, and deletes it only when the JVM ends. */
    void deleteJar() {
      if (jar_ != null && debug_ == 0) {
        new File(jar_).delete();
      }
    }
  }
}
