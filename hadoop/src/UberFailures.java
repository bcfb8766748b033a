package mrlab;

import java.io.OutputStream;
import java.io.PrintStream;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.apache.log4j.spi.LoggerRepository;

/** Makes a task's failure as clear in uber mode as it is in a container of its own. */
final class UberFailures {
  private static final int PATIENCE_MILLISECONDS = 500;

  private static final Semaphore registered = new Semaphore(0);

  private UberFailures() {}

  static void install(LoggerRepository loggers) {
    registered.drainPermits();
    loggers.getLogger("org.apache.hadoop.mapred.LocalContainerLauncher").addAppender(new TaskThread());
    loggers.getLogger("org.apache.hadoop.mapreduce.v2.app.job.impl.TaskAttemptImpl").addAppender(new Dispatcher());
  }

  /** Listens to the thread that runs the tasks, one after another. */
  private static final class TaskThread extends LogListener {
    @Override
    void heard(String message) {
      if (message.contains(" for uber task: ")) {
        awaitRegistration();
      } else if (message.contains(" running local (uberized) 'child'")) {
        // All tasks share one log, and those that start after a failure would bury the failed script's last words.
        TaskLogs.awaitScripts();
        System.setErr(new PrintStream(OutputStream.nullOutputStream()));
      }
    }

    /** A task that reports before the ApplicationMaster knows of it ends the JVM, and YARN runs the job again. */
    private static void awaitRegistration() {
      try {
        registered.tryAcquire(PATIENCE_MILLISECONDS, TimeUnit.MILLISECONDS);
      } catch (InterruptedException interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** Listens to the thread that keeps track of the tasks' states. */
  private static final class Dispatcher extends LogListener {
    @Override
    void heard(String message) {
      if (message.endsWith(" from ASSIGNED to RUNNING")) {
        registered.release();
      } else if (message.matches("(?s)Diagnostics report from .*( Timed out after |taskTimedOut: true).*")) {
        // A container whose task times out gets SIGTERM. In uber mode Hadoop would leave the script running.
        ProcessHandle.current().descendants().forEach(ProcessHandle::destroy);
        TaskLogs.awaitScripts();
      }
    }
  }
}
