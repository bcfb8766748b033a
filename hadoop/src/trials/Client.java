package mrlab.trials;

import java.io.IOException;
import java.lang.reflect.Array;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import mrlab.Fields;
import mrlab.driver.JobGuard;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.Cluster;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.JobPriority;
import org.apache.hadoop.mapreduce.JobStatus;
import org.apache.hadoop.mapreduce.protocol.ClientProtocol;
import org.apache.hadoop.mapreduce.protocol.ClientProtocolProvider;
import org.apache.hadoop.security.authorize.AccessControlList;

/** Takes each job that a driver submits, whichever framework the driver has asked for, and runs it at once. */
final class Client extends ClientProtocolProvider {
  private static final String STAGING = MemoryFileSystem.ADDRESS + "/tmp/hadoop-yarn/staging";

  private final Map<JobID, Counters> finished = new ConcurrentHashMap<>();
  private int submitted;

  static void install() throws IllegalAccessException {
    Fields.set(Cluster.class, "frameworkLoader", List.of(new Client()));
  }

  @Override
  public ClientProtocol create(Configuration conf) throws IOException {
    boolean isWarmUp = DriverRun.current.request.main.equals(WarmUp.class.getName());
    return isWarmUp ? protocol() : JobGuard.around(conf, this::protocol);
  }

  private ClientProtocol protocol() {
    return Internals.implement(ClientProtocol.class, (proxy, method, arguments) -> switch (method.getName()) {
      // Hadoop would check the owner of a staging folder that exists, so each job gets a new one.
      case "getStagingAreaDir" -> newStagingFolder();
      case "getSystemDir" -> STAGING;
      case "getNewJobID" -> new JobID("1", submitted);
      case "getQueueAdmins" -> new AccessControlList("*");
      case "submitJob" -> submit((JobID) arguments[0], new Path((String) arguments[1]));
      case "getJobStatus" -> status((JobID) arguments[0]);
      case "getJobCounters" -> finished.get(arguments[0]);
      default -> method.getReturnType().isArray() ? Array.newInstance(method.getReturnType().componentType(), 0) : null;
    });
  }

  private String newStagingFolder() {
    if (isInJobControl()) {
      Thread.interrupted();
    }
    return STAGING + "/" + ++submitted;
  }

  private synchronized JobStatus submit(JobID id, Path folder) throws Exception {
    finished.put(id, new JobRunner(DriverRun.current, id, folder).run());
    return status(id);
  }

  /** A job that fails ends the whole run, so each one that a driver can ask about has succeeded. */
  private JobStatus status(JobID id) {
    // JobControl sleeps for five seconds after each look at its jobs, unless it is interrupted.
    if (isInJobControl()) {
      Thread.currentThread().interrupt();
    }
    return new JobStatus(id, 1, 1, 1, 1, JobStatus.State.SUCCEEDED, JobPriority.NORMAL, "root", "", "", "");
  }

  private static boolean isInJobControl() {
    return StackWalker.getInstance().walk(frames -> frames.anyMatch(
        frame -> frame.getClassName().endsWith(".jobcontrol.JobControl") && frame.getMethodName().equals("run")));
  }

  @Override
  public ClientProtocol create(InetSocketAddress address, Configuration conf) throws IOException {
    return create(conf);
  }

  @Override
  public void close(ClientProtocol protocol) {}
}
