package mrlab;

import java.security.PrivilegedExceptionAction;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.serializer.WritableSerialization;
import org.apache.hadoop.mapred.Counters;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.Task;
import org.apache.hadoop.mapreduce.Counter;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.util.StringUtils;

/**
 * Reports where a Java task is, and on which record, when it fails or is stuck.
 *
 * <p>A report is a marked line of JSON, which src/mrlab/task_hook/java_reports.py reads, and a marked sentence, which
 * FailureReport shows. It holds facts alone. Whether the record is at fault is decided in src/mrlab/diagnosis.
 */
public final class TaskHook {
  static final String MARK = "mrlab-hook: ";

  private static final String SERIALIZATIONS = "io.serializations";
  private static final int LONGEST_TEXT = 1000;
  private static final int FRAMES_KEPT = 50;
  /** Hadoop gives up on a shutdown hook after ten seconds or more. */
  private static final int READING_MILLISECONDS = 8000;
  /** A task that YARN stops has two seconds until SIGKILL. */
  private static final int HURRIED_MILLISECONDS = 1200;
  private static final InheritableThreadLocal<TaskHook> hooks = new InheritableThreadLocal<>();

  private final Thread thread = Thread.currentThread();
  private final UserGroupInformation user = UserGroupInformation.getCurrentUser();
  private final Task task;
  private final JobConf conf;
  private final Counters counters;
  private volatile Object split;
  private volatile LatestPair reducer;
  private volatile LatestPair combiner;

  private TaskHook(Task task, JobConf conf) throws Exception {
    this.task = task;
    this.conf = conf;
    counters = Fields.get(task, "counters");
  }

  /** Call this on the thread that runs the task, before the task reads its split. */
  public static TaskHook watch(Task task, JobConf conf) throws Exception {
    TaskHook hook = new TaskHook(task, conf);
    hooks.set(hook);
    List<String> names = new ArrayList<>(conf.getTrimmedStringCollection(SERIALIZATIONS));
    int place = names.indexOf(WritableSerialization.class.getName());
    if (place >= 0 && !names.contains(WatchedWritables.class.getName())) {
      names.add(place, WatchedWritables.class.getName());
      conf.set(SERIALIZATIONS, String.join(",", names));
    }
    return hook;
  }

  /** Returns the report on a task that has thrown this error. */
  public String failed(Throwable error) {
    return failed(StringUtils.stringifyException(error));
  }

  String failed(String trace) {
    return report("exception", trace, READING_MILLISECONDS);
  }

  /** Returns the report on a task that is being stopped, or "" if none of the job's code runs. Any thread may ask. */
  public String stopped() {
    String stack = stack();
    int milliseconds = stack.contains("java.lang.Runtime.exit(") ? READING_MILLISECONDS : HURRIED_MILLISECONDS;
    return ownFrame(stack) == null ? "" : report("stopped", stack, milliseconds);
  }

  /** Is like stopped(), for a task that may yet finish. It reads no file, and runs none of the job's code. */
  String stuck() {
    String stack = stack();
    return ownFrame(stack) == null ? "" : report("stuck", stack, 0);
  }

  /** Returns a number that grows whenever the task reads or writes a record. */
  long activity() {
    long sum = combiner == null ? 0 : combiner.values();
    for (Counter counter : counters.getGroup(TaskCounter.class.getName())) {
      if (counter.getName().endsWith("_RECORDS") || counter.getName().endsWith("_GROUPS")) {
        sum += counter.getValue();
      }
    }
    return sum;
  }

  static TaskHook ofThisThread() {
    return hooks.get();
  }

  void sawSplit(Object read) {
    split = read;
  }

  LatestPair newPair(boolean combines) {
    if (combines) {
      combiner = new LatestPair(null);
      return combiner;
    }
    reducer = new LatestPair(counters.findCounter(TaskCounter.REDUCE_INPUT_GROUPS));
    return reducer;
  }

  /** Returns a key or a value as text. */
  static String textOf(Object item) {
    String text = item instanceof NullWritable ? "" : WritableText.of(item);
    return text.length() > LONGEST_TEXT ? text.substring(0, LONGEST_TEXT) + "\u2026" : text;
  }

  private String stack() {
    String combining = combiner == null ? "" : stackOf(combiner.thread);
    return combines(combining) ? combining : stackOf(thread);
  }

  private static String stackOf(Thread thread) {
    return Arrays.stream(thread.getStackTrace()).map(frame -> "\tat " + frame + "\n").collect(Collectors.joining());
  }

  private static boolean combines(String trace) {
    return trace.contains("CombinerRunner.combine(") || trace.contains(".combineAndSpill(");
  }

  /** Returns the innermost call that is neither Java's nor Hadoop's, or null. */
  private static String ownFrame(String trace) {
    String others =
        "\tat (.*/)?(javax?|jdk|sun|com\\.sun|com\\.google|mrlab|org\\.apache(?!\\.hadoop\\.examples))\\..*";
    return trace.lines().filter(line -> line.startsWith("\tat ") && !line.matches(others))
        .map(line -> line.substring("\tat ".length())).findFirst().orElse(null);
  }

  private String report(String event, String trace, int readingMilliseconds) {
    Map<String, Object> report = Collections.synchronizedMap(new LinkedHashMap<>());
    report.put("event", event);
    report.put("trace", shortened(trace));
    // The job's own classes may hang or throw here, and the report must go out all the same.
    Thread reading = new Thread(() -> addRecord(report, combines(trace), readingMilliseconds > 0), "read the record");
    reading.setDaemon(true);
    reading.setContextClassLoader(conf.getClassLoader());
    reading.start();
    try {
      reading.join(Math.max(readingMilliseconds, HURRIED_MILLISECONDS));
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
    }
    String start = MARK + ProcessHandle.current().pid() + " " + task.getTaskID();
    synchronized (report) {
      return start + " java " + json(report) + "\n" + start + " said " + sentence(report, ownFrame(trace)) + "\n";
    }
  }

  private void addRecord(Map<String, Object> report, boolean combines, boolean mayRunJobsCode) {
    try {
      if (combines || !task.isMapTask()) {
        (combines ? combiner : reducer).describe(report, conf, mayRunJobsCode);
        return;
      }
      long number = count(TaskCounter.MAP_INPUT_RECORDS);
      report.put("number", number);
      report.put("written", count(TaskCounter.MAP_OUTPUT_RECORDS));
      if (!conf.get("textinputformat.record.delimiter", "\n").equals("\n")) {
        report.put("format", "");
      } else {
        report.put("format", SplitRecords.formatOf(split, conf));
      }
      if (mayRunJobsCode || split.getClass().getName().startsWith("org.apache.hadoop.")) {
        report.put("split", textOf(split));
      }
      if (mayRunJobsCode && number > 0) {
        user.doAs((PrivilegedExceptionAction<Void>) () -> {
          new SplitRecords(report, number).read(split, conf, task.getTaskID());
          return null;
        });
      }
    } catch (Throwable unknown) {
      // The report keeps what was found out before this.
    }
  }

  private long count(TaskCounter counter) {
    return counters.findCounter(counter).getValue();
  }

  private static String sentence(Map<String, Object> report, String frame) {
    String text = frame == null ? "The task was in Hadoop's own code." : "The task was at " + frame + ".";
    if (report.get("record") != null) {
      return text + " It had last read record " + report.get("number") + " of " + report.get("split") + ": "
          + json(report.get("record"));
    }
    if (report.get("key") != null) {
      String value = report.get("value") == null ? "" : " and the value " + json(report.get("value"));
      return text + " It had last been given the key " + json(report.get("key")) + value + ".";
    }
    return text;
  }

  /** Keeps both ends of an endless recursion's trace, and the start of each long message. */
  private static String shortened(String trace) {
    List<String> lines = trace.lines().map(TaskHook::textOf).collect(Collectors.toCollection(ArrayList::new));
    if (lines.size() > 2 * FRAMES_KEPT) {
      lines.subList(FRAMES_KEPT, lines.size() - FRAMES_KEPT).clear();
    }
    return String.join("\n", lines);
  }

  private static String json(Object value) {
    if (value instanceof Map<?, ?> map) {
      return map.entrySet().stream().map(entry -> json(entry.getKey()) + ": " + json(entry.getValue()))
          .collect(Collectors.joining(", ", "{", "}"));
    }
    if (value instanceof List<?> list) {
      return list.stream().map(TaskHook::json).collect(Collectors.joining(", ", "[", "]"));
    }
    if (!(value instanceof String text)) {
      return String.valueOf(value);
    }
    StringBuilder quoted = new StringBuilder("\"");
    text.codePoints().forEach(point -> {
      if (point == '"' || point == '\\') {
        quoted.append('\\').append((char) point);
      } else if (point == '\t' || point == '\n') {
        quoted.append(point == '\t' ? "\\t" : "\\n");
      } else if (Character.isISOControl(point) || point == 0x2028 || point == 0x2029) {
        quoted.append(String.format("\\u%04x", point));
      } else {
        quoted.appendCodePoint(Character.getType(point) == Character.SURROGATE ? 0xfffd : point);
      }
    });
    return quoted.append('"').toString();
  }
}
