package mrlab;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.logging.LogFactory;
import org.apache.hadoop.mapreduce.JobStatus;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.TaskID;
import org.apache.hadoop.mapreduce.protocol.ClientProtocol;

/**
 * Prints the error of the task that made a job fail.
 *
 * <p>Hadoop's client never prints a script's standard error. It also says nothing about a task's last attempt, which
 * in uber mode is the only one.
 */
public final class FailureReport {
  private static final Path LOGS = Path.of("/var/log/hadoop/userlogs");
  private static final Pattern FAILED_TASK = Pattern.compile("Task failed (task_\\w+)");
  private static final Pattern FIRST_REPORT = Pattern.compile("Diagnostics report from (attempt_\\w+)");
  private static final Pattern HOOK_LINE = Pattern.compile(TaskHook.MARK + "\\d+ \\S+ (java|said) (.*)");
  /** Hadoop's own frames, and YARN's remarks on the container, only push the error off the screen. */
  private static final Pattern NOISE = Pattern.compile(
      "\\s+at (org\\.apache\\.hadoop\\.(?!examples)|java\\.base/|mrlab\\.|javax?\\.).*|\\s+\\.\\.\\. \\d+ more|\\s*"
          + "|(\\[.*\\])?(Container (killed|exited)|Sent signal) .*|\\[[-\\d :.]+\\]\\s*|log4j:.*");
  private static final Pattern STOPPED = Pattern.compile("Timed out after|taskTimedOut: true|beyond .* memory limit");
  private static final Pattern ABSENT_CODEC = Pattern.compile("buildSupportsSnappy|native (snappy|lz4) library");
  private static final int LINES_SHOWN = 30;
  /** A task that YARN stops has this long until SIGKILL. */
  private static final int LAST_WORDS_MILLISECONDS = 2000;

  private static final Queue<String> pending = new ConcurrentLinkedQueue<>();

  static {
    Runtime.getRuntime().addShutdownHook(new Thread(FailureReport::printPending));
  }

  private FailureReport() {}

  /** A resident client calls this after each job, since it does not exit. */
  public static void printPending() {
    for (String report; (report = pending.poll()) != null; ) {
      LogFactory.getLog(FailureReport.class).error(report);
    }
  }

  /** Printed at once, the report would scroll away under the job's counters. */
  static void printAtExit(ClientProtocol client, JobStatus status) throws InterruptedException {
    Matcher failed = FAILED_TASK.matcher(String.valueOf(status.getFailureInfo()));
    if (!failed.find()) {
      return; // The ApplicationMaster itself failed, and Hadoop prints why.
    }
    String report;
    try {
      report = describe(client, TaskID.forName(failed.group(1)));
    } catch (IOException error) {
      report = "in " + failed.group(1) + ". The task's error could not be read: " + error;
    }
    pending.add(status.getJobID() + " failed " + report);
  }

  private static String describe(ClientProtocol client, TaskID task) throws IOException, InterruptedException {
    Path application = LOGS.resolve(task.getJobID().toString().replace("job", "application"));
    String syslog = masterLog(application);
    // In uber mode the tasks after a failed one fail too, and Hadoop may name one of those.
    Matcher first = FIRST_REPORT.matcher(syslog);
    if (syslog.contains("Uberizing job ") && first.find()) {
      task = TaskAttemptID.forName(first.group(1)).getTaskID();
    }
    String attempts = task.toString().replace("task", "attempt") + "_\\d+";
    MatchResult launch = Pattern.compile("TaskAttempt: \\[(" + attempts + ")\\] using containerId: \\[(container_\\w+)")
        .matcher(syslog).results().reduce((earlier, later) -> later).orElse(null);
    TaskAttemptID attempt = launch == null ? new TaskAttemptID(task, 0) : TaskAttemptID.forName(launch.group(1));

    String error = String.join("\n", client.getTaskDiagnostics(attempt));
    String report = "in " + attempt + "." + indented(withoutNoise(error).stream().limit(LINES_SHOWN).toList());
    if (ABSENT_CODEC.matcher(error).find()) {
      report += "\n  The lab has Snappy and LZ4 only with Hadoop 3. To get it, set MRLAB_HADOOP=3 in mrlab's .env.";
    }
    if (launch == null) {
      return report;
    }
    if (STOPPED.matcher(error).find()) {
      Thread.sleep(LAST_WORDS_MILLISECONDS);
    }
    String stderr = tail(application.resolve(launch.group(2)).resolve("stderr"), 1 << 16);
    // A Java task's exception is in its standard error too.
    List<String> lines = withoutNoise(HOOK_LINE.matcher(stderr).replaceAll("")).stream()
        .filter(line -> !(error + "\n").contains(line + "\n")).toList();
    if (!lines.isEmpty()) {
      List<String> last = lines.subList(Math.max(0, lines.size() - LINES_SHOWN), lines.size());
      report += "\n  The end of the task's standard error:" + indented(last);
    }
    return report + HOOK_LINE.matcher(stderr).results().filter(line -> line.group(1).equals("said"))
        .map(line -> "\n  " + line.group(2)).reduce((earlier, later) -> later).orElse("");
  }

  /** Reads the log of the latest ApplicationMaster. It is empty in a container that has no task logs mounted. */
  private static String masterLog(Path application) throws IOException {
    String[] masters = application.toFile().list((folder, name) -> name.endsWith("_000001"));
    if (masters == null || masters.length == 0) {
      return "";
    }
    return tail(application.resolve(Collections.max(List.of(masters))).resolve("syslog"), 1 << 23);
  }

  private static List<String> withoutNoise(String text) {
    return text.lines().filter(line -> !NOISE.matcher(line).matches()).toList();
  }

  private static String tail(Path log, int most) throws IOException {
    try (RandomAccessFile file = new RandomAccessFile(log.toFile(), "r")) {
      long length = file.length();
      byte[] bytes = new byte[(int) Math.min(length, most)];
      file.seek(length - bytes.length);
      file.readFully(bytes);
      return new String(bytes, StandardCharsets.UTF_8);
    }
  }

  /** The indent keeps a task's own words from being read as lines of the client's log. */
  private static String indented(List<String> lines) {
    return lines.stream().map(line -> "\n    " + line).collect(Collectors.joining());
  }
}
