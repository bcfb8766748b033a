package mrlab.resident;

import java.util.Collections;
import mrlab.MasterLogs;
import org.apache.hadoop.ipc.CallerContext;
import org.apache.hadoop.mapreduce.v2.app.MRAppMaster;
import org.apache.hadoop.yarn.YarnUncaughtExceptionHandler;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.log4j.Appender;
import org.apache.log4j.LogManager;
import org.apache.log4j.Logger;
import org.apache.log4j.spi.Filter;
import org.apache.log4j.spi.LoggingEvent;

/** Does the work of a job's ApplicationMaster. */
public final class ResidentMaster extends Resident {
  /** Every thread knows the job whose thread started it. */
  private static final InheritableThreadLocal<StandIn> jobOfThread = new InheritableThreadLocal<>();
  private boolean hasLogged;

  public static void main(String[] arguments) {
    new ResidentMaster().serve();
  }

  @Override
  void run(StandIn standIn) throws Exception {
    logToContainer(standIn);
    Logger.getLogger(ResidentMaster.class).info("Running in the resident JVM " + ProcessHandle.current().pid());
    ContainerId container = ContainerId.fromString(System.getenv("CONTAINER_ID"));
    try {
      Thread.setDefaultUncaughtExceptionHandler(new YarnUncaughtExceptionHandler());
      CallerContext.setCurrent(new CallerContext.Builder("mr_appmaster_" + container.getApplicationAttemptId()).build());
      new GuestMaster(container, standIn).begin();
    } catch (Throwable error) {
      Logger.getLogger(MRAppMaster.class).fatal("Error starting MRAppMaster", error);
      System.exit(1);
    }
  }

  /** A finished job's threads go on answering its client for five seconds, and must not write to the next job's log. */
  private void logToContainer(StandIn standIn) {
    jobOfThread.set(standIn);
    if (hasLogged) {
      LogManager.resetConfiguration();
      String settings = System.getProperty("log4j.configuration");
      new MasterLogs().doConfigure(ClassLoader.getSystemResource(settings), LogManager.getLoggerRepository());
    }
    hasLogged = true;
    for (Object appender : Collections.list(LogManager.getRootLogger().getAllAppenders())) {
      ((Appender) appender).addFilter(new Filter() {
        @Override
        public int decide(LoggingEvent event) {
          return jobOfThread.get() == null || jobOfThread.get() == standIn ? NEUTRAL : DENY;
        }
      });
    }
  }
}
