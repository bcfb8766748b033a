package mrlab.trials;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.StackWalker.StackFrame;
import java.util.Arrays;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import mrlab.PartText;
import mrlab.trials.TraceColumns.Ints;
import mrlab.trials.TraceColumns.TextStore;
import mrlab.trials.TraceSample.Origin;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.Task;

/**
 * A file that a task writes. It notes which call is running as each byte arrives.
 *
 * <p>That ties a line to its call even if it bypasses the task's context, as those of MultipleOutputs do.
 */
final class TracedFile extends OutputStream {
  private static final StackWalker STACK = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);
  private static final Set<String> UNBUFFERED = Set.of(TracedFile.class.getName(), "java.io.OutputStream",
      "java.io.FilterOutputStream", "java.io.DataOutputStream", "org.apache.hadoop.fs.FSDataOutputStream",
      "org.apache.hadoop.fs.FSDataOutputStream$PositionCache");
  // A driver may rename and replace files, so a file is known by the object that holds its bytes.
  private static final Map<Object, Origin> ORIGINS = Collections.synchronizedMap(new WeakHashMap<>());

  final String name;
  // True if it holds what the task wrote through its context.
  final boolean isMain = isOpenedByHadoop();
  // True if the user's code had a hand in opening it, so that it need not hold one line for each record.
  final boolean hasUsersFormat = STACK.walk(frames -> frames.takeWhile(frame -> !isStandIn(frame))
      .anyMatch(frame -> Program.isInJars(frame.getDeclaringClass())));
  // True if its lines are its bytes, and false if it is compressed or a SequenceFile.
  boolean isText;
  // This is the index, among the task's written records, of a side file's first line. For a main file it is
  // the number of records that went through the context.
  int firstRecord;

  private final TracedStage stage;
  private final ByteArrayOutputStream content;
  private final Path finalPath;
  // The bytes from each offset on arrived in one call, and while the task had written so many records.
  private final Ints offsets = new Ints();
  private final Ints calls = new Ints();
  private final Ints records = new Ints();
  private boolean byLineWriter;
  private byte[] text;
  private final Ints lineStarts = new Ints();

  private TracedFile(TaskRun task, String path, ByteArrayOutputStream content) {
    stage = task.stage.trace;
    this.content = content;
    String[] aroundWorkFolder = path.split("/_temporary/\\d+/_temporary/attempt_[^/]+/", 2);
    finalPath = new Path(new Path(MemoryFileSystem.ADDRESS), new Path(null, null, String.join("/", aroundWorkFolder)));
    name = aroundWorkFolder.length == 2 ? aroundWorkFolder[1] : finalPath.getName();
    ORIGINS.put(content, new Origin(name, task.job.number, null));
  }

  /** Returns the stream through which a new file is to be written. */
  static OutputStream watch(String path, ByteArrayOutputStream content) {
    TaskRun task = TaskRun.current;
    if (task == null || task.stage.trace == null || task.stage.trace.ended != 0 || task.job.run.hasEnded()) {
      return content;
    }
    // The driver's view keeps its own notes on what tasks read.
    if (path.startsWith(task.conf.get("mrlab.view.reports") + "/")) {
      return content;
    }
    TracedFile file = new TracedFile(task, path, content);
    task.stage.trace.files.add(file);
    return file;
  }

  static void noteGiven(String path, Object content) {
    ORIGINS.put(content, new Origin(path.substring(path.lastIndexOf('/') + 1), null, path));
  }

  static Origin originOf(Path file) {
    return ORIGINS.getOrDefault(MemoryFileSystem.contentOf(file), new Origin(file.getName(), null, null));
  }

  /** Hadoop opens the task's own output before the user's class starts, or within a write to the context. */
  private static boolean isOpenedByHadoop() {
    return STACK.walk(frames -> frames
        .filter(frame -> isStandIn(frame) || Task.class.isAssignableFrom(frame.getDeclaringClass()))
        .findFirst()
        .map(frame -> Task.class.isAssignableFrom(frame.getDeclaringClass()) || frame.getMethodName().matches("write|lambda.reporting.*"))
        .orElse(false));
  }

  private static boolean isStandIn(StackFrame frame) {
    return frame.getClassName().startsWith(StandIns.class.getName());
  }

  @Override
  public void write(int oneByte) {
    write(new byte[] {(byte) oneByte}, 0, 1);
  }

  @Override
  public synchronized void write(byte[] bytes, int offset, int length) {
    int last = offsets.size() - 1;
    int call = stage.call();
    if (length > 0 && (last < 0 || calls.get(last) != call || records.get(last) != stage.written.size())) {
      offsets.add(content.size());
      calls.add(byLineWriter || arrivesAtOnce() ? call : TracedStage.UNKNOWN);
      records.add(stage.written.size());
    }
    content.write(bytes, offset, length);
  }

  /** Bytes that have passed through a buffer may be those of any earlier call. */
  private boolean arrivesAtOnce() {
    Class<?> writer = STACK.walk(frames -> frames.map(StackFrame::getDeclaringClass)
        .filter(type -> !UNBUFFERED.contains(type.getName())).findFirst().orElseThrow());
    byLineWriter = writer.getName().matches("org\\.apache\\.hadoop\\..*\\$LineRecordWriter");
    return byLineWriter || (Program.isOwn(writer) && !OutputStream.class.isAssignableFrom(writer));
  }

  /** Finds the file's lines, once the job has committed it. */
  void read() {
    byte[] bytes = content.toByteArray();
    text = bytes;
    // Another task may have replaced the file by now.
    if (MemoryFileSystem.contentOf(finalPath) == content) {
      ByteArrayOutputStream decoded = new ByteArrayOutputStream();
      try {
        PartText.write(finalPath, stage.conf, decoded);
        text = decoded.toByteArray();
      } catch (IOException | RuntimeException | LinkageError unreadable) {
        // The page shows the bytes as they are.
      }
    }
    isText = Arrays.equals(text, bytes);
    for (int at = 0; at < text.length; at++) {
      if (at == 0 || text[at - 1] == '\n') {
        lineStarts.add(at);
      }
    }
  }

  int lines() {
    return lineStarts.size();
  }

  byte[] line(int index) {
    int end = endOf(index);
    return TextStore.shortened(text, lineStarts.get(index), text[end - 1] == '\n' ? end - 1 : end);
  }

  private int endOf(int line) {
    return line + 1 < lines() ? lineStarts.get(line + 1) : text.length;
  }

  /** Returns the call that wrote the whole of a line. */
  int callOf(int line) {
    int first = calls.get(offsets.floor(isText ? lineStarts.get(line) : 0));
    return isText && first == calls.get(offsets.floor(endOf(line) - 1)) ? first : TracedStage.UNKNOWN;
  }

  /** Returns the index of the record that the context was writing as a line of a main file arrived, or -1. */
  int recordOf(int line) {
    int first = records.get(offsets.floor(isText ? lineStarts.get(line) : 0));
    return callOf(line) != TracedStage.UNKNOWN && first == records.get(offsets.floor(endOf(line) - 1)) ? first : -1;
  }
}
