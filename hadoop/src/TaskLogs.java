package mrlab;

import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.net.URL;
import org.apache.log4j.PropertyConfigurator;
import org.apache.log4j.spi.LoggerRepository;

/**
 * Makes sure that a container's standard error ends with the last words of the script that failed.
 *
 * <p>Streaming copies a script's standard error in a background thread, and does not wait for that thread when the
 * script fails or YARN stops it. This class gets into a task's JVM as log4j's configurator.
 */
public final class TaskLogs extends PropertyConfigurator {
  private static final int PATIENCE_MILLISECONDS = 1000;
  private static final long LARGEST_LOG = 64 << 20;
  private static final int KEPT_BYTES = 1 << 20;

  @Override
  public void doConfigure(URL settings, LoggerRepository loggers) {
    super.doConfigure(settings, loggers);
    finishAtExit();
    TaskWatch.install(loggers);
  }

  static void finishAtExit() {
    Runtime.getRuntime().addShutdownHook(new Thread("finish task logs") {
      @Override
      public void run() {
        awaitScripts();
        shorten("stdout");
        shorten("stderr");
      }
    });
  }

  /** Waits until all that the scripts have written to standard error is in the log. */
  static void awaitScripts() {
    for (Thread thread : Thread.getAllStackTraces().keySet()) {
      if (thread.getClass().getName().endsWith("PipeMapRed$MRErrorThread")) {
        try {
          thread.join(PATIENCE_MILLISECONDS);
        } catch (InterruptedException interrupted) {
          Thread.currentThread().interrupt();
        }
      }
    }
  }

  /** True if the JVM has a log to shorten when it ends. */
  public static boolean hasFlood() {
    return log("stdout").length() > LARGEST_LOG || log("stderr").length() > LARGEST_LOG;
  }

  private static File log(String name) {
    return new File(System.getProperty("yarn.app.container.log.dir"), name);
  }

  /** YARN copies a finished container's logs to HDFS, so a flood would take up its room twice, and for a week. */
  private static void shorten(String name) {
    File log = log(name);
    if (log.length() <= LARGEST_LOG) {
      return;
    }
    // A later write would go to the old end of the file, and make it as long again.
    (name.equals("stdout") ? System.out : System.err).close();
    try (RandomAccessFile file = new RandomAccessFile(log, "rw")) {
      long length = file.length();
      byte[] end = new byte[KEPT_BYTES];
      file.seek(length - KEPT_BYTES);
      file.readFully(end);
      file.seek(KEPT_BYTES);
      file.writeBytes("\n[" + (length - 2 * KEPT_BYTES) + " bytes of this log were left out.]\n");
      file.write(end);
      file.setLength(file.getFilePointer());
    } catch (IOException ignored) {
      // The log stays as it is, and there is nowhere left to say so.
    }
  }
}
