package mrlab;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import mrlab.resident.Suitability;
import org.apache.commons.logging.LogFactory;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapred.YARNRunner;
import org.apache.hadoop.mapred.YarnClientProtocolProvider;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.JobStatus;
import org.apache.hadoop.mapreduce.protocol.ClientProtocol;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;

/**
 * Hadoop's own client for YARN, with three additions: it allows uber mode only where that cannot change a result, it
 * asks for a resident ApplicationMaster where that cannot either, and it prints why a job failed.
 *
 * <p>Hadoop finds the provider through META-INF/services, so it serves every program that submits a job, however that
 * program was started.
 */
public final class LabClient extends YARNRunner {
  /** mapred-site.xml gives this as the value of mapreduce.job.ubertask.enable, so that a job can still overrule it. */
  private static final String UBER = "lab.uber";

  private static final Set<JobID> submitted = ConcurrentHashMap.newKeySet();

  private static final String STAND_IN =
      "/usr/bin/python3 -IS /opt/hadoop/libexec/stand_in.py mrlab.resident.ResidentMaster";

  private final Configuration conf;
  private boolean suitsResident;

  private LabClient(Configuration conf) {
    super(conf);
    this.conf = conf;
  }

  /** This is the last call before Hadoop writes the job's configuration to HDFS. */
  @Override
  public JobID getNewJobID() throws IOException, InterruptedException {
    JobID job = super.getNewJobID();
    submitted.add(job);
    boolean plain = UberRule.isPlainStreaming(conf);
    conf.setBoolean(UBER, plain);
    suitsResident = Suitability.suitsMaster(conf);
    // mrlab reads the id from this line, and so can clear up after a client that was stopped while it uploaded.
    String kind = plain ? "a plain streaming job" : "a job with Java classes of its own";
    LogFactory.getLog(LabClient.class).info("Preparing " + job + ", " + kind);
    return job;
  }

  @Override
  public ApplicationSubmissionContext createApplicationSubmissionContext(
      Configuration job, String folder, Credentials credentials) throws IOException {
    ApplicationSubmissionContext application = super.createApplicationSubmissionContext(job, folder, credentials);
    if (suitsResident) {
      ContainerLaunchContext master = application.getAMContainerSpec();
      master.setCommands(List.of(STAND_IN + " " + String.join(" ", master.getCommands())));
    }
    return application;
  }

  @Override
  public JobStatus getJobStatus(JobID job) throws IOException, InterruptedException {
    JobStatus status = super.getJobStatus(job);
    if (status != null && status.getState() == JobStatus.State.FAILED && submitted.remove(job)) {
      FailureReport.printAtExit(this, status);
    }
    return status;
  }

  /** Leaves a configuration that is not the lab's to Hadoop's own providers. */
  public static final class Provider extends YarnClientProtocolProvider {
    @Override
    public ClientProtocol create(Configuration conf) {
      boolean lab = conf.get(UBER) != null && "yarn".equals(conf.get("mapreduce.framework.name"));
      return lab ? new LabClient(conf) : null;
    }

    @Override
    public ClientProtocol create(InetSocketAddress address, Configuration conf) {
      return create(conf);
    }
  }
}
