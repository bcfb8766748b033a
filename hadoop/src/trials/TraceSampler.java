package mrlab.trials;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import mrlab.trials.Trace.Key;
import mrlab.trials.TraceSample.Neighbour;
import mrlab.trials.TraceSample.Sampling;

/** Chooses the keys of a finished job that the page can follow, and works out why each went where it did. */
final class TraceSampler {
  private static final Comparator<Key> AS_REDUCERS_GET_THEM =
      Comparator.<Key>comparingInt(key -> key.reducer).thenComparingInt(key -> key.position);

  private final JobRunner job;
  private final Trace trace;
  private final Sampling sampling;
  private final TraceSample sample = new TraceSample();
  private final List<Key> chosen = new ArrayList<>();
  private int mostKeys;

  TraceSampler(JobRunner job) {
    this.job = job;
    trace = job.trace;
    sampling = job.run.request.sampling;
  }

  TraceSample sample() {
    List<TracedStage> tasks = Stream.concat(trace.maps.stream(), trace.reduces.stream()).toList();
    for (TracedStage task : tasks) {
      TraceRows.readFiles(task, trace.reduces.isEmpty() || task.role.equals("reducer"));
    }
    for (TracedStage reducer : trace.reduces) {
      reducer.completeGroups();
      for (int position = reducer.received.size() - 1; position >= 0; position--) {
        reducer.keyAt(position).position = position;
      }
    }
    sample.whole = Stream.of(trace.maps, trace.reduces).allMatch(this::areSmall);
    mostKeys = sample.whole ? Integer.MAX_VALUE : sampling.keys;
    int head = sample.whole ? sampling.wholeRecords : sampling.head;
    chooseAsked();
    chooseHeaviest();
    chooseFirstOfEach(tasks, head);

    sample.newApi = job.conf.getUseNewMapper();
    sample.distinctKeys = trace.distinctKeys();
    chosen.forEach(key -> sample.keys.add(describe(key)));
    TraceRows rows = new TraceRows(trace, head, sample.whole ? head : sampling.perKey);
    trace.maps.forEach(task -> sample.maps.add(rows.ofMapper(task)));
    trace.reduces.forEach(task -> sample.reduces.add(rows.ofReducer(task)));
    trace.keys.stream().filter(key -> key.reducer < sample.reduces.size())
        .forEach(key -> sample.reduces.get(key.reducer).uncombined += key.records);
    if (!trace.reduces.isEmpty()) {
      sample.code.putAll(TracedCode.ofShuffle(job));
    }
    return sample;
  }

  private boolean areSmall(List<TracedStage> tasks) {
    List<ToIntFunction<TracedStage>> sizes = List.of(task -> task.inputValues.size(), task -> task.written.size(),
        task -> task.received.size(), task -> task.files.stream().mapToInt(TracedFile::lines).sum());
    return sizes.stream().allMatch(size -> tasks.stream().mapToInt(size).sum() <= sampling.wholeRecords);
  }

  /** Returns false if there is no more room. */
  private boolean choose(Key key) {
    if (key.number < 0 && chosen.size() < mostKeys) {
      key.number = chosen.size();
      chosen.add(key);
    }
    return key.number >= 0;
  }

  /** A name is a key's text, or its first fields. A space or `\t` may stand for each tab. */
  private void chooseAsked() {
    for (String name : sampling.asked) {
      String typed = spaced(name.replace("\\t", "\t"));
      List<Predicate<String>> tests = List.of(name::equals, text -> spaced(text).equals(typed), text -> IntStream
          .range(0, text.length()).anyMatch(at -> text.charAt(at) == '\t' && spaced(text.substring(0, at)).equals(typed)));
      for (Predicate<String> test : tests) {
        Key found = trace.keys.stream()
            .filter(key -> key.records > 0 && test.test(new String(trace.texts.get(key.text), StandardCharsets.UTF_8)))
            .min(AS_REDUCERS_GET_THEM).orElse(null);
        if (found != null && choose(found)) {
          sample.asked.put(name, found.number);
          Trace.twins(found).forEach(this::choose);
          break;
        }
      }
    }
  }

  private static String spaced(String text) {
    return text.replace('\t', ' ').strip();
  }

  /** In a secondary sort nearly every key is rare, so the groups are counted, each under its first key. */
  private void chooseHeaviest() {
    sample.heaviestAreGroups = job.summary.combiner == null && trace.reduces.stream().anyMatch(TraceSampler::mixesKeys);
    int[] weights = new int[trace.keys.size()];
    for (int index = 0; index < weights.length; index++) {
      Key key = trace.keys.get(index);
      weights[index] = sample.heaviestAreGroups ? weightOfGroup(key) : key.records;
    }
    IntStream.range(0, weights.length).filter(index -> weights[index] > 0)
        .mapToLong(index -> (long) -weights[index] << Integer.SIZE | index).sorted().limit(sampling.heaviest)
        .mapToInt(packed -> (int) packed)
        .filter(index -> choose(trace.keys.get(index)))
        .forEach(index -> sample.heaviest.add(new int[] {trace.keys.get(index).number, weights[index]}));
  }

  private static boolean mixesKeys(TracedStage reducer) {
    return IntStream.range(0, reducer.groupStarts.size()).anyMatch(group -> IntStream
        .range(reducer.groupStarts.get(group) + 1, reducer.groupEnd(group))
        .anyMatch(position -> reducer.keyAt(position) != reducer.keyAt(position - 1)));
  }

  /** Returns 0 for a key that is not the first of its group. */
  private int weightOfGroup(Key key) {
    TracedStage reducer = trace.reduces.get(key.reducer);
    int group = reducer.groupStarts.floor(key.position);
    return reducer.groupStarts.get(group) == key.position ? reducer.groupEnd(group) - key.position : 0;
  }

  /** Takes each task's first key, then each one's second, and so on. */
  private void chooseFirstOfEach(List<TracedStage> tasks, int head) {
    List<List<Key>> heads = new ArrayList<>();
    for (TracedStage task : tasks) {
      var records = task.role.equals("mapper") ? task.written : task.received;
      IntFunction<Key> keyAt = position -> trace.keyOf(records.get(position));
      heads.add(IntStream.range(0, records.size()).mapToObj(keyAt).distinct().limit(head).toList());
    }
    for (int turn = 0; turn < head; turn++) {
      for (List<Key> keys : heads) {
        if (turn < keys.size()) {
          choose(keys.get(turn));
          Trace.twins(keys.get(turn)).forEach(this::choose);
        }
      }
    }
  }

  private TraceSample.Key describe(Key key) {
    var described = new TraceSample.Key();
    described.text = trace.texts.get(key.text);
    described.reducer = key.reducer;
    described.hash = key.hash;
    described.otherReducers = Trace.twins(key).stream().filter(twin -> twin.records > 0).map(twin -> twin.reducer).sorted().toList();
    described.byCombiner = key.records == 0;
    if (key.position >= 0) {
      TracedStage reducer = trace.reduces.get(key.reducer);
      int group = reducer.groupStarts.floor(key.position);
      described.position = key.position;
      described.group = group;
      described.groupRecords = reducer.groupEnd(group) - reducer.groupStarts.get(group);
      int after = key.position;
      while (after < reducer.received.size() && reducer.keyAt(after) == key) {
        after++;
      }
      described.lastGroup = reducer.groupStarts.floor(after - 1);
      described.before = neighbour(reducer, key, key.position - 1);
      described.after = neighbour(reducer, key, after);
    }
    return described;
  }

  private Neighbour neighbour(TracedStage reducer, Key key, int position) {
    if (position < 0 || position == reducer.received.size()) {
      return null;
    }
    Key other = reducer.keyAt(position);
    Neighbour neighbour = new Neighbour();
    neighbour.text = trace.texts.get(other.text);
    neighbour.key = other.number < 0 ? null : other.number;
    neighbour.sameGroup = reducer.groupStarts.floor(position) == reducer.groupStarts.floor(key.position);
    try {
      neighbour.order = TracedStage.compare(reducer.sorting, key, other);
    } catch (RuntimeException neverComparedByHadoop) {
      neighbour.order = null;
    }
    return neighbour;
  }
}
