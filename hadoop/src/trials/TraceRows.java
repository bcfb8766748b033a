package mrlab.trials;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import mrlab.trials.TraceColumns.Ints;
import mrlab.trials.TraceSample.Row;
import mrlab.trials.TraceSample.Rows;
import mrlab.trials.TraceSample.Task;

/** Ties each task's rows to the chosen keys. It counts them all, and keeps the first few, and a few for each key. */
final class TraceRows {
  private final Trace trace;
  private final int head;
  private final int perKey;

  TraceRows(Trace trace, int head, int perKey) {
    this.trace = trace;
    this.head = head;
    this.perKey = perKey;
  }

  /** In a job's last stage, the lines of side files count as the task's records too, and follow its others. */
  static void readFiles(TracedStage task, boolean isLast) {
    task.files.sort((one, other) -> one.isMain == other.isMain ? one.name.compareTo(other.name) : one.isMain ? -1 : 1);
    for (TracedFile file : task.files) {
      file.read();
      file.firstRecord = task.written.size();
      for (int line = 0; isLast && !file.isMain && line < file.lines(); line++) {
        task.wroteAside(file.line(line), file.callOf(line));
      }
    }
    task.combiners.forEach(TracedStage::completeGroups);
  }

  Task ofMapper(TracedStage stage) {
    Task task = newTask(stage);
    task.origins = stage.split.origins;
    task.inputFormat = stage.split.format;
    task.readsLines = stage.split.readsLines;
    task.start = stage.split.part == null ? 0 : stage.split.part.getStart();
    task.firstLine = stage.split.firstLine;

    Map<Integer, BitSet> linesOf = new TreeMap<>();
    Map<Integer, Set<String>> findings = new HashMap<>();
    for (int index = 0; index < stage.written.size(); index++) {
      int key = trace.keyOf(stage.written.get(index)).number;
      int call = trace.callOf(stage.written.get(index));
      if (key >= 0) {
        findings.computeIfAbsent(key, absent -> new TreeSet<>()).add(findingFor(call));
      }
      if (key >= 0 && call >= 0) {
        linesOf.computeIfAbsent(key, absent -> new BitSet()).set(call);
      }
    }
    task.input = rows(stage.inputValues.size(), linesOf,
        line -> new Row(trace.texts.line(stage.inputKeys.get(line), stage.inputValues.get(line)), null));
    task.input.findings.putAll(findings);
    task.output = records(stage.written, index -> writtenRow(stage, index));

    Map<Integer, Ints> shares = new HashMap<>();
    for (int index = 0; index < stage.sent.size(); index++) {
      shares.computeIfAbsent(trace.keyOf(stage.sent.get(index)).reducer, absent -> new Ints()).add(stage.sent.get(index));
    }
    shares.forEach((reducer, share) -> task.sent.put(reducer,
        records(share, index -> new Row(trace.textOf(share.get(index)), replaced(stage, share.get(index))))));

    boolean isLast = trace.reduces.isEmpty();
    addFiles(task, stage, index -> isLast ? keysOf(stage.written.get(index)) : List.of(), isLast ? findings.keySet() : Set.of());
    return task;
  }

  Task ofReducer(TracedStage stage) {
    Task task = newTask(stage);
    task.groups = stage.groupStarts.size();
    task.input = records(stage.received, position -> {
      Row row = new Row(trace.textOf(stage.received.get(position)), null);
      row.group = stage.groupStarts.floor(position);
      return row;
    });

    Map<Integer, Set<Integer>> keysIn = new HashMap<>();
    for (int position = 0; position < stage.received.size(); position++) {
      if (stage.keyAt(position).number >= 0) {
        keysIn.computeIfAbsent(stage.groupStarts.floor(position), absent -> new TreeSet<>()).add(stage.keyAt(position).number);
      }
    }
    IntUnaryOperator callAt = index -> trace.callOf(stage.written.get(index));
    IntFunction<Iterable<Integer>> keysAt = index -> keysIn.getOrDefault(callAt.applyAsInt(index), Set.of());
    task.output = rows(stage.written.size(), positions(stage.written.size(), keysAt), index -> writtenRow(stage, index));
    // What it wrote outside reduce() may stem from any group, unless it had seen none yet.
    Set<String> doubts = new TreeSet<>();
    for (int index = 0; index < stage.written.size(); index++) {
      if (callAt.applyAsInt(index) < 0 && callAt.applyAsInt(index) != TracedStage.SETUP) {
        doubts.add(findingFor(callAt.applyAsInt(index)));
      }
    }
    keysIn.forEach((group, keys) -> keys.forEach(key -> {
      Set<String> found = task.output.findings.computeIfAbsent(key, absent -> new TreeSet<>());
      found.addAll(doubts);
      found.add(group < stage.calls ? "observed" : "unread");
    }));
    addFiles(task, stage, keysAt, task.input.tally.keySet());
    return task;
  }

  private Task newTask(TracedStage stage) {
    Task task = new Task();
    task.number = stage.task;
    task.started = (stage.started - trace.started) / 1e9;
    task.ended = (stage.ended - trace.started) / 1e9;
    task.printed = stage.printed;
    task.code = TracedCode.ofStage(stage);
    return task;
  }

  /** `keysAt` gives the keys of a record that the task wrote. A line with no record may belong to any of `keys`. */
  private void addFiles(Task task, TracedStage stage, IntFunction<Iterable<Integer>> keysAt, Set<Integer> keys) {
    for (TracedFile file : stage.files) {
      IntUnaryOperator recordOf = recordsOfLines(stage, file);
      BitSet untied = new BitSet();
      Map<Integer, BitSet> linesOf = positions(file.lines(), line -> {
        int record = recordOf.applyAsInt(line);
        untied.set(line, record < 0);
        return record < 0 ? List.of() : keysAt.apply(record);
      });
      var described = new TraceSample.File();
      described.name = file.name;
      described.isMain = file.isMain;
      described.isText = file.isText;
      described.lines = rows(file.lines(), linesOf, line -> new Row(file.line(line), null));
      if (!untied.isEmpty()) {
        keys.forEach(key -> described.lines.findings.put(key, Set.of("buffered")));
      }
      task.files.add(described);
    }
  }

  /** Returns a function from a line to the index of its record among those that the task wrote, or to -1. */
  private IntUnaryOperator recordsOfLines(TracedStage stage, TracedFile file) {
    if (!file.isMain) {
      return line -> file.firstRecord + line;
    }
    int count = file.firstRecord;
    // A compressed file or a SequenceFile has a line for each record, unless a record's text has a line break.
    if (!file.isText) {
      boolean isOnly = stage.files.stream().filter(other -> other.isMain).count() == 1;
      return line -> isOnly && file.lines() == count && !file.hasUsersFormat ? line : -1;
    }
    return line -> {
      int index = file.recordOf(line);
      return index >= 0 && index < count && trace.callOf(stage.written.get(index)) == file.callOf(line) ? index : -1;
    };
  }

  private Row writtenRow(TracedStage stage, int index) {
    int record = stage.written.get(index);
    List<String> notes = new ArrayList<>();
    switch (trace.callOf(record)) {
      case TracedStage.SETUP -> notes.add(stage.newApi ? "setup()" : "configure()");
      case TracedStage.CLEANUP -> notes.add(stage.newApi ? "cleanup()" : "close()");
      default -> {}
    }
    stage.files.stream().filter(file -> !file.isMain && index >= file.firstRecord && index < file.firstRecord + file.lines())
        .forEach(file -> notes.add("to " + file.name));
    return new Row(trace.textOf(record), notes.isEmpty() ? null : String.join(", ", notes));
  }

  /** Says how many records a combiner read in the call that gave this record and no other. */
  private String replaced(TracedStage mapper, int record) {
    int call = trace.callOf(record);
    for (TracedStage combiner : mapper.combiners) {
      int index = combiner.written.floor(record);
      if (call < 0 || index < 0 || combiner.written.get(index) != record) {
        continue;
      }
      boolean isOnly = (index == 0 || trace.callOf(record - 1) != call)
          && (index == combiner.written.size() - 1 || trace.callOf(record + 1) != call);
      int size = combiner.groupEnd(call) - combiner.groupStarts.get(call);
      return isOnly && size > 1 ? String.format(Locale.ROOT, "from %,d", size) : null;
    }
    return null;
  }

  private static String findingFor(int call) {
    return switch (call) {
      case TracedStage.SETUP -> "setup";
      case TracedStage.CLEANUP -> "cleanup";
      case TracedStage.UNKNOWN -> "untraced";
      default -> "observed";
    };
  }

  private List<Integer> keysOf(int record) {
    int key = trace.keyOf(record).number;
    return key < 0 ? List.of() : List.of(key);
  }

  /** A record is drawn with its key, so it is kept only if that was chosen. */
  private Rows records(Ints records, IntFunction<Row> rowAt) {
    Rows kept = rows(records.size(), positions(records.size(), index -> keysOf(records.get(index))), rowAt);
    kept.rows.removeIf(row -> row.keys.isEmpty());
    return kept;
  }

  private static Map<Integer, BitSet> positions(int count, IntFunction<Iterable<Integer>> keysAt) {
    Map<Integer, BitSet> positionsOf = new TreeMap<>();
    for (int position = 0; position < count; position++) {
      for (int key : keysAt.apply(position)) {
        positionsOf.computeIfAbsent(key, absent -> new BitSet()).set(position);
      }
    }
    return positionsOf;
  }

  private Rows rows(int count, Map<Integer, BitSet> positionsOf, IntFunction<Row> rowAt) {
    Rows excerpt = new Rows();
    excerpt.count = count;
    BitSet kept = new BitSet();
    kept.set(0, Math.min(head, count));
    positionsOf.forEach((key, positions) -> {
      excerpt.tally.put(key, positions.cardinality());
      positions.stream().limit(perKey).forEach(kept::set);
    });
    kept.stream().forEach(position -> {
      Row row = rowAt.apply(position);
      row.position = position;
      row.keys = positionsOf.entrySet().stream().filter(entry -> entry.getValue().get(position)).map(Map.Entry::getKey).toList();
      excerpt.rows.add(row);
    });
    return excerpt;
  }
}
