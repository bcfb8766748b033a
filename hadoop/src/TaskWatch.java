package mrlab;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.Task;
import org.apache.hadoop.util.ShutdownHookManager;
import org.apache.log4j.spi.LoggerRepository;

/** Puts a TaskHook on the Java task of a YARN container, and writes its reports to standard error. */
final class TaskWatch {
  private static final int STUCK_SECONDS = 4;
  /** A job that is slow on every record would otherwise fill its log. */
  private static final int MOST_STUCK_REPORTS = 3;

  private static volatile TaskHook hook;
  private static volatile boolean failed;

  private TaskWatch() {}

  static void install(LoggerRepository loggers) {
    loggers.getLogger("org.apache.hadoop.mapred.Task").addAppender(new Start());
    loggers.getLogger("org.apache.hadoop.mapred.YarnChild").addAppender(new Failure());
  }

  /** Hears a task's first message after it has started its reporter, whose thread is the only way to the task. */
  private static final class Start extends LogListener {
    @Override
    void heard(String message) {
      if (hook != null || !message.contains("Using ResourceCalculatorProcessTree")) {
        return;
      }
      try {
        Task task = runningTask();
        // A streaming task's script has a hook of its own.
        if (task != null && task.getConf().get("stream.map.input.writer.class") == null) {
          hook = TaskHook.watch(task, (JobConf) task.getConf());
          new Watchdog().start();
          // This must come before Hadoop closes its file systems, since the split is read again.
          ShutdownHookManager.get().addShutdownHook(new LastWords(), FileSystem.SHUTDOWN_HOOK_PRIORITY + 1);
        }
      } catch (Exception unknown) {
        // The task runs as it would anywhere else, and a failure is reported with no record.
      }
    }

    private static Task runningTask() {
      Thread[] threads = new Thread[2 * Thread.activeCount()];
      for (int index = Thread.enumerate(threads) - 1; index >= 0; index--) {
        if (threads[index].getName().equals("communication thread")) {
          Object reporter = Fields.get(threads[index], "target");
          return Fields.get(reporter, "this$0");
        }
      }
      return null;
    }
  }

  /** Hears of a failure before the ApplicationMaster does, which is told only the message of an Error. */
  private static final class Failure extends LogListener {
    @Override
    void heard(String message) {
      if (hook != null && message.matches("(?s)(Exception|Error) running child : .*")) {
        failed = true;
        String trace = message.substring(message.indexOf(':') + 2);
        write(trace + hook.failed(trace));
      }
    }
  }

  private static final class LastWords implements Runnable {
    @Override
    public void run() {
      if (!failed) {
        write(hook.stopped());
      }
    }
  }

  private static final class Watchdog extends Thread {
    Watchdog() {
      super("watch for a stuck task");
      setDaemon(true);
    }

    @Override
    public void run() {
      long activity = -1;
      int seconds = 0;
      int reports = 0;
      try {
        while (reports < MOST_STUCK_REPORTS && !failed) {
          sleep(1000);
          long now = hook.activity();
          seconds = now == activity ? seconds + 1 : 0;
          activity = now;
          if (seconds == STUCK_SECONDS) {
            String report = hook.stuck();
            if (report.isEmpty()) {
              seconds = 0; // Hadoop is at work, and the job's own code may get stuck next.
            } else {
              write(report);
              reports++;
            }
          }
        }
      } catch (InterruptedException | RuntimeException | Error ended) {
        // Hadoop would end the task for anything that a thread of it throws, such as OutOfMemoryError.
      }
    }
  }

  /** The job may have replaced System.err, or hold its lock. */
  private static void write(String report) {
    try {
      new FileOutputStream(FileDescriptor.err).write(report.getBytes(StandardCharsets.UTF_8));
    } catch (IOException closed) {
      // There is nowhere left to say so.
    }
  }
}
