package mrlab.resident;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import mrlab.Fields;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.security.UserGroupInformation;

/** A JVM that runs one job after another, each for a stand-in. docs/resident-jvms.md explains the design. */
abstract class Resident {
  private static final int IDLE_MINUTES = 8;
  private static final int SPARE_HEAP = 32 << 20;
  private static final int JOBS_BETWEEN_COLLECTIONS = 10;

  /** Serves jobs until none has come for a while. */
  final void serve() {
    try {
      // Java keeps the temporary folder of its first use, and a job's own is deleted after the job.
      File.createTempFile("resident", null).delete();
      Files.delete(Files.createTempFile("resident", null));
      long firstHeap = Runtime.getRuntime().totalMemory();
      int jobs = 0;
      for (StandIn standIn; (standIn = StandIn.await(IDLE_MINUTES * 60_000)) != null; ) {
        if (suits(standIn.arguments)) {
          standIn.impersonate();
          start(standIn);
        } else {
          standIn.decline();
        }
        standIn.awaitExit();
        // A heap that one job has enlarged would count against the next job's limit. And Java would let the garbage of
        // many small jobs spread over the whole heap before it reused any of that memory.
        if (Runtime.getRuntime().totalMemory() > firstHeap + SPARE_HEAP || ++jobs % JOBS_BETWEEN_COLLECTIONS == 0) {
          System.gc();
        }
      }
    } catch (Exception error) {
      // No job is running. Its stand-in starts an ordinary JVM, which is all that can be done.
      Runtime.getRuntime().halt(1);
    }
    System.exit(0);
  }

  boolean suits(List<String> arguments) {
    return true;
  }

  /** Runs the job, which must end by releasing the stand-in or by ending the JVM. */
  abstract void run(StandIn standIn) throws Exception;

  /** The job's thread has the name that logs and stack traces show in an ordinary JVM. */
  private void start(StandIn standIn) {
    new Thread(() -> {
      try {
        run(standIn);
      } catch (Throwable error) {
        System.err.print("Exception in thread \"main\" ");
        error.printStackTrace();
        System.exit(1);
      }
    }, "main").start();
  }

  /** Unlike Thread.getAllStackTraces, this does not pause the JVM. */
  static Thread[] threads() {
    Thread[] threads = new Thread[2 * Thread.activeCount()];
    return Arrays.copyOf(threads, Thread.enumerate(threads));
  }

  /** Forgets the job's user and tokens, its open file systems, and the byte counts that become its counters. */
  static void forgetJob() throws IOException {
    FileSystem.closeAll();
    // HDFS keeps a thread for each user that has written a file, until a minute after the file was closed.
    for (Thread thread : threads()) {
      if (thread.getName().startsWith("LeaseRenewer:")) {
        thread.interrupt();
      }
    }
    FileSystem.clearStatistics();
    Fields.<Map<?, ?>>get(FileSystem.class, "statisticsTable").clear();
    UserGroupInformation.reset();
    // Hadoop remarks on each outdated name of a setting only once.
    Object names = Fields.<AtomicReference<?>>get(Configuration.class, "deprecationContext").get();
    for (Object name : Fields.<Map<?, ?>>get(names, "deprecatedKeyMap").values()) {
      Fields.<AtomicBoolean>get(name, "accessed").set(false);
    }
  }
}
