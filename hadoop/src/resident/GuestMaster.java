package mrlab.resident;

import java.lang.reflect.Constructor;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.AtomicBoolean;
import mrlab.Fields;
import mrlab.TaskLogs;
import mrlab.driver.PrivateView;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.jobhistory.JobHistoryEventHandler;
import org.apache.hadoop.mapreduce.v2.app.AppContext;
import org.apache.hadoop.mapreduce.v2.app.MRAppMaster;
import org.apache.hadoop.mapreduce.v2.app.client.ClientService;
import org.apache.hadoop.mapreduce.v2.app.job.impl.TaskAttemptImpl;
import org.apache.hadoop.mapreduce.v2.util.MRApps;
import org.apache.hadoop.mapreduce.v2.util.MRWebAppUtil;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.hadoop.service.Service;
import org.apache.hadoop.streaming.Environment;
import org.apache.hadoop.streaming.StreamUtil;
import org.apache.hadoop.util.ExitUtil;
import org.apache.hadoop.util.ShutdownHookManager;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.log4j.Level;
import org.apache.log4j.LogManager;
import org.apache.log4j.Logger;

/** Hadoop's ApplicationMaster for one job, which clears up after itself where Hadoop's would end the JVM. */
final class GuestMaster extends MRAppMaster {
  /** A task in uber mode that failed or was killed leaves these threads running. */
  private static final Set<String> TASK_THREADS = Set.of("uber-SubtaskRunner", "communication thread", "SpillThread");
  private static final int PATIENCE_MILLISECONDS = 200;
  private static final int UNREGISTER_POLL_MILLISECONDS = 3;

  private final StandIn standIn;
  private volatile Thread finisher;
  private boolean stopped;
  private boolean released;

  GuestMaster(ContainerId container, StandIn standIn) {
    super(container.getApplicationAttemptId(), container, System.getenv("NM_HOST"),
        Integer.parseInt(System.getenv("NM_PORT")), Integer.parseInt(System.getenv("NM_HTTP_PORT")),
        Long.parseLong(System.getenv("APP_SUBMIT_TIME_ENV")));
    this.standIn = standIn;
  }

  /** Goes through the steps of MRAppMaster.main. */
  void begin() throws Exception {
    Constructor<?> onSignal = Class.forName(MRAppMaster.class.getName() + "$MRAppMasterShutdownHook")
        .getDeclaredConstructor(MRAppMaster.class);
    onSignal.setAccessible(true);
    ShutdownHookManager.get().addShutdownHook((Runnable) onSignal.newInstance(this), SHUTDOWN_HOOK_PRIORITY);

    // Streaming gives each script this copy of the environment, which it makes from the lines that `env` prints.
    if (Fields.get(StreamUtil.class, "env") == null) {
      Fields.set(StreamUtil.class, "env", new Environment());
    }
    Properties environment = Fields.get(StreamUtil.class, "env");
    environment.clear();
    System.getenv().forEach((name, value) -> environment.put(name, value.lines().findFirst().orElse("")));

    JobConf conf = new JobConf(new YarnConfiguration());
    conf.addResource(new Path(MRJobConfig.JOB_CONF_FILE));
    MRWebAppUtil.initialize(conf);
    Logger.getLogger(MRAppMaster.class).info(MRApps.getSystemPropertiesToLog(conf));
    conf.set(MRJobConfig.USER_NAME, System.getenv("USER"));
    initAndStartAppMaster(this, conf, System.getenv("USER"));
  }

  @Override
  protected ClientService createClientService(AppContext context) {
    return new PagesOnDemand(context);
  }

  /** Hadoop stops the job's services here, and then answers the client for five more seconds. */
  @Override
  public void shutDownJob() {
    // YARN's signal also ends the script, and a warm JVM would report that failure in place of YARN's own reason.
    if (ShutdownHookManager.get().isShutdownInProgress()) {
      return;
    }
    finisher = Thread.currentThread();
    // The client learns of the end only after YARN has confirmed it, which Hadoop asks about once in a heartbeat.
    // The launcher is the last service to stop before that.
    Object allocator = Fields.get(getContainerAllocator(), "containerAllocator");
    ((Service) getContainerLauncher())
        .registerServiceListener(launcher -> Fields.set(allocator, "rmPollInterval", UNREGISTER_POLL_MILLISECONDS));
    super.shutDownJob();
    // Outside its own main, MRAppMaster turns this off, and a later job's fatal error would not end the JVM.
    Fields.set(ExitUtil.class, "systemExitDisabled", false);
    if (!released) {
      System.exit(stopped ? 0 : 1);
    }
  }

  /** The JVM is free for the next job during those five seconds, unless this job has left something in it. */
  @Override
  public void stop() {
    super.stop();
    if (Thread.currentThread() != finisher || stopped) {
      return;
    }
    stopped = true;
    try {
      if (tasksHaveEnded() && !TaskLogs.hasFlood()) {
        clearUp();
        released = true;
        standIn.release(0);
        return;
      }
    } catch (Exception error) {
      Logger.getLogger(GuestMaster.class).warn("This JVM cannot serve another job.", error);
    }
    standIn.retire();
  }

  private static boolean tasksHaveEnded() throws InterruptedException {
    for (Thread thread : Resident.threads()) {
      if (TASK_THREADS.contains(thread.getName())) {
        thread.join(PATIENCE_MILLISECONDS);
        if (thread.isAlive()) {
          return false;
        }
      }
    }
    return true;
  }

  private void clearUp() throws Exception {
    ((PagesOnDemand) getClientService()).closePages();
    Fields.<ExecutorService>get(this, "logSyncer").shutdownNow();
    DefaultMetricsSystem.shutdown();
    Fields.<Map<?, ?>>get(JobHistoryEventHandler.class, "fileMap").clear();

    // These hold the files, the class path and the memory with which the job's containers start.
    Fields.set(TaskAttemptImpl.class, "commonContainerSpec", null);
    Fields.<AtomicBoolean>get(TaskAttemptImpl.class, "initialClasspathFlag").set(false);
    if (Fields.find(TaskAttemptImpl.class, "RESOURCE_REQUEST_CACHE") != null) { // Only Hadoop 3 has it.
      Fields.<Map<?, ?>>get(TaskAttemptImpl.class, "RESOURCE_REQUEST_CACHE").clear();
    }

    Resident.forgetJob();
    // A Java driver's view of HDFS has put itself in the place of HDFS's own classes.
    PrivateView.reset();
    Fields.<Map<?, ?>>get(Configuration.class, "CACHE_CLASSES").clear();
    ShutdownHookManager.get().clearShutdownHooks();
    LogManager.getLoggerRepository().setThreshold(Level.OFF);
  }
}
