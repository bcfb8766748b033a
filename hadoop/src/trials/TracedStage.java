package mrlab.trials;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import mrlab.trials.TraceColumns.Ints;
import mrlab.trials.TraceColumns.TextStore;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.mapred.JobConf;

/** What one run of a mapper, a combiner or a reducer read and wrote, and in which call it wrote each record. */
final class TracedStage {
  // A call is the index of an input record or of a group, or else one of these.
  static final int SETUP = -1;
  static final int CLEANUP = -2;
  static final int UNKNOWN = -3;

  final String role;
  final boolean newApi;
  final int task;
  final JobConf conf;
  final long started = System.nanoTime();
  long ended;
  String printed;
  Class<?> usersClass;
  boolean hasOwnLoop;
  // These lists hold the ids of records.
  final Ints written = new Ints();
  final Ints received = new Ints();
  final List<TracedFile> files = new ArrayList<>();

  // A mapper has these. Its inputs are addresses of texts.
  TracedSplit split;
  final Ints inputKeys = new Ints();
  final Ints inputValues = new Ints();
  final Ints sent = new Ints();
  final List<TracedStage> combiners = new ArrayList<>();

  // A combiner or a reducer has these. Each group starts at an index in `received`.
  RawComparator<?> sorting;
  RawComparator<?> grouping;
  final Ints groupStarts = new Ints();
  int calls;
  // A full trace has the groups as the comparator cuts them, since the task may fail before it has seen them all.
  List<List<Integer>> expectedGroups;

  private final Trace trace;
  private final boolean isFull;
  // MultithreadedMapper and ChainMapper have several threads, each at a record of its own or at none.
  private final ThreadLocal<Integer> call = ThreadLocal.withInitial(() -> UNKNOWN);
  private int advances;

  TracedStage(TaskRun run, String role, boolean newApi) {
    this.role = role;
    this.newApi = newApi;
    trace = run.job.trace;
    task = run.task.getPartition();
    conf = run.conf;
    isFull = run.job.run.request.traced;
    trace.stages.add(this);
    switch (role) {
      case "mapper" -> trace.maps.add(this);
      case "reducer" -> trace.reduces.add(this);
      default -> run.stage.trace.combiners.add(this);
    }
  }

  void begins(Class<?> type) {
    usersClass = type;
    call.set(SETUP);
    var loop = newApi ? Internals.method(type, "run", 1) : null;
    hasOwnLoop = loop != null && Program.isInJars(loop.getDeclaringClass());
  }

  synchronized void read(Object key, Object value) {
    inputKeys.add(split.keysAreOffsets && !isFull ? TextStore.NULL : trace.texts.add(TextStore.textOf(key)));
    inputValues.add(trace.texts.add(TextStore.textOf(value)));
    call.set(calls++);
  }

  void gets(List<Shuffle.Record> records, RawComparator<?> sorting, RawComparator<?> grouping) {
    records.forEach(record -> received.add(record.id()));
    this.sorting = sorting;
    this.grouping = grouping;
    if (isFull) {
      expectedGroups = Shuffle.groups(records, grouping).stream().map(group -> group.stream().map(Shuffle.Record::id).toList()).toList();
    }
  }

  /** Hadoop asks the shuffle for one more record. */
  void advance() {
    advances++;
  }

  /** Hadoop has read the group's first record by now, and the newer interface has also read the one after it. */
  void groupBegins() {
    groupStarts.add(advances - (newApi ? 2 : 1));
    call.set(calls++);
  }

  void inputEnded() {
    call.set(CLEANUP);
  }

  /** A class with a run() of its own may read ahead or stop early, so there only the stack tells who is writing. */
  int call() {
    if (!hasOwnLoop) {
      return call.get();
    }
    Set<String> methods = Set.of("setup", "cleanup", role.equals("mapper") ? "map" : "reduce");
    String outermost = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE).walk(frames -> frames
        .filter(frame -> frame.getDeclaringClass().isAssignableFrom(usersClass) && methods.contains(frame.getMethodName()))
        .map(StackWalker.StackFrame::getMethodName)
        .reduce("run", (inner, outer) -> outer));
    return switch (outermost) {
      case "setup" -> SETUP;
      case "cleanup" -> CLEANUP;
      case "run" -> UNKNOWN;
      default -> call.get() < 0 ? UNKNOWN : call.get();
    };
  }

  /** Takes a record for the shuffle, and returns its id. */
  synchronized int shuffled(Object key, Object value, byte[] keyBytes, int reducer, Integer hash) {
    Trace.Key known = trace.key(keyBytes, reducer, () -> TextStore.textOf(key));
    if (known.records == 0 && hash != null) {
      known.hash = hash;
    }
    return add(known, known.text, TextStore.textOf(value), call());
  }

  /** Takes a record for the job's output. */
  synchronized void wrote(Object key, Object value) {
    addOutput(TextStore.textOf(key), TextStore.textOf(value), call());
  }

  /** Takes a line that went to a file by another way than the task's context. */
  void wroteAside(byte[] line, int call) {
    int tab = 0;
    while (tab < line.length && line[tab] != '\t') {
      tab++;
    }
    addOutput(Arrays.copyOf(line, tab), tab < line.length ? Arrays.copyOfRange(line, tab + 1, line.length) : null, call);
  }

  /** With no shuffle, nothing is serialized, so a mapper's key is known by its text. */
  private void addOutput(byte[] key, byte[] value, int call) {
    Trace.Key known = role.equals("mapper") ? trace.key(key, 0, () -> key) : null;
    add(known, known == null ? trace.texts.add(key) : known.text, value, call);
  }

  private int add(Trace.Key key, int keyAddress, byte[] value, int call) {
    if (role.equals("mapper")) {
      key.records++;
    }
    int id = trace.addRecord(key, keyAddress, value, call);
    written.add(id);
    return id;
  }

  /** Adds the groups that a reducer never asked for, as Hadoop would have cut them. */
  void completeGroups() {
    int last = groupStarts.size() == 0 ? -1 : groupStarts.get(groupStarts.size() - 1);
    if (!newApi && last >= 0) {
      return;
    }
    for (int at = last + 1; at < received.size(); at++) {
      if (at == 0 || compare(grouping, keyAt(at - 1), keyAt(at)) != 0) {
        groupStarts.add(at);
      }
    }
  }

  int groupEnd(int group) {
    return group + 1 < groupStarts.size() ? groupStarts.get(group + 1) : received.size();
  }

  Trace.Key keyAt(int position) {
    return trace.keyOf(received.get(position));
  }

  static int compare(RawComparator<?> comparator, Trace.Key one, Trace.Key other) {
    return comparator.compare(one.bytes, 0, one.bytes.length, other.bytes, 0, other.bytes.length);
  }
}
