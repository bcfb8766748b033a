package mrlab.trials;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.mapred.RawKeyValueIterator;
import org.apache.hadoop.mapred.ShuffleConsumerPlugin;
import org.apache.hadoop.util.Progress;

/** Gives a reduce task its share of the map tasks' records, with equal keys in the order that the trial asks for. */
public final class Shuffle implements ShuffleConsumerPlugin<Object, Object> {
  private static final Comparator<Record> BY_BYTES = Comparator
      .comparing(Record::key, Arrays::compareUnsigned)
      .thenComparing(Record::value, Arrays::compareUnsigned);

  private final TaskRun task = TaskRun.current;

  /** A serialized key and value. The id is its index in the trace, if there is one. */
  record Record(byte[] key, byte[] value, int partition, int id) {
    int compareKey(Record other, RawComparator<?> comparator) {
      return comparator.compare(key, 0, key.length, other.key, 0, other.key.length);
    }
  }

  @Override
  public void init(Context<Object, Object> context) {}

  @Override
  public RawKeyValueIterator run() {
    JobRunner job = task.job;
    int partition = task.task.getPartition();
    RawComparator<?> sorting = task.conf.getOutputKeyComparator();
    RawComparator<?> grouping = task.conf.getOutputValueGroupingComparator();
    job.locate("grouping", grouping.getClass(), "compare");
    List<Record> records = new ArrayList<>();
    // A driver that sets both the partitioner and the number of reducers may part a group on purpose.
    if (job.variation.together && (job.partitionsByHash() || !job.summary.fixedReducers)) {
      List<List<Record>> shares = new ArrayList<>();
      for (int each = 0; each < job.summary.reducers; each++) {
        shares.add(merged(sharesOf(each), sorting));
      }
      groups(merged(shares, sorting), grouping).stream()
          .filter(group -> group.get(0).partition == partition)
          .forEach(records::addAll);
    } else if (!job.variation.starved) {
      records = merged(sharesOf(partition), sorting);
    }
    orderTies(records, sorting, job);
    task.stage.idle = records.isEmpty();
    if (task.stage.trace != null) {
      task.stage.trace.gets(records, sorting, grouping);
    }
    if (job.run.request.settings.containsKey("mrlab.measure.memory")) {
      task.stage.heap = new HeapMeter(records.size());
    }
    return iterator(records, task.stage);
  }

  @Override
  public void close() {}

  private List<List<Record>> sharesOf(int partition) {
    return task.job.mapOutputs.stream().map(output -> forReducer(output, partition)).toList();
  }

  static List<Record> forReducer(List<Record> records, int partition) {
    return new ArrayList<>(records.stream().filter(record -> record.partition == partition).toList());
  }

  /** Like Hadoop, it trusts each list to be sorted. One whose keys a combiner has changed stays out of order. */
  static List<Record> merged(List<List<Record>> lists, RawComparator<?> comparator) {
    if (lists.size() < 2) {
      return lists.isEmpty() ? new ArrayList<>() : lists.get(0);
    }
    List<Record> left = merged(lists.subList(0, lists.size() / 2), comparator);
    List<Record> right = merged(lists.subList(lists.size() / 2, lists.size()), comparator);
    List<Record> all = new ArrayList<>(left.size() + right.size());
    int inLeft = 0;
    int inRight = 0;
    while (inLeft < left.size() && inRight < right.size()) {
      boolean leftIsFirst = left.get(inLeft).compareKey(right.get(inRight), comparator) <= 0;
      all.add(leftIsFirst ? left.get(inLeft++) : right.get(inRight++));
    }
    all.addAll(left.subList(inLeft, left.size()));
    all.addAll(right.subList(inRight, right.size()));
    return all;
  }

  /** Cuts the records wherever two neighbours' keys differ, which is how Hadoop makes groups. Each is a view. */
  static List<List<Record>> groups(List<Record> records, RawComparator<?> comparator) {
    List<List<Record>> groups = new ArrayList<>();
    int start = 0;
    for (int end = 1; end <= records.size(); end++) {
      if (end == records.size() || records.get(end - 1).compareKey(records.get(end), comparator) != 0) {
        groups.add(records.subList(start, end));
        start = end;
      }
    }
    return groups;
  }

  static void orderTies(List<Record> records, RawComparator<?> comparator, JobRunner job) {
    String order = job.variation.order;
    if (order.equals("default")) {
      return;
    }
    Random random = new Random(order.hashCode());
    for (List<Record> view : groups(records, comparator)) {
      List<Record> ties = new ArrayList<>(view);
      ties.sort(BY_BYTES);
      job.summary.hasTies |= BY_BYTES.compare(ties.get(0), ties.get(ties.size() - 1)) != 0;
      switch (order) {
        case "ascending" -> {}
        case "descending" -> Collections.reverse(ties);
        case "interleaved" -> ties = interleaved(ties);
        default -> Collections.shuffle(ties, random);
      }
      Collections.copy(view, ties);
    }
  }

  /** Keeps equal records apart: a a a b c becomes a b c a a. */
  private static List<Record> interleaved(List<Record> sorted) {
    List<List<Record>> rounds = new ArrayList<>();
    int round = 0;
    for (int index = 0; index < sorted.size(); index++) {
      round = index > 0 && BY_BYTES.compare(sorted.get(index - 1), sorted.get(index)) == 0 ? round + 1 : 0;
      if (round == rounds.size()) {
        rounds.add(new ArrayList<>());
      }
      rounds.get(round).add(sorted.get(index));
    }
    return rounds.stream().flatMap(List::stream).toList();
  }

  static RawKeyValueIterator iterator(List<Record> records, Stage reader) {
    Iterator<Record> remaining = records.iterator();
    DataInputBuffer key = new DataInputBuffer();
    DataInputBuffer value = new DataInputBuffer();
    Progress progress = new Progress();
    return new RawKeyValueIterator() {
      @Override
      public boolean next() {
        if (reader.trace != null) {
          reader.trace.advance();
        }
        if (reader.heap != null) {
          reader.heap.beforeRecord();
        }
        if (!remaining.hasNext()) {
          return false;
        }
        Record record = remaining.next();
        key.reset(record.key, record.key.length);
        value.reset(record.value, record.value.length);
        return true;
      }

      @Override
      public DataInputBuffer getKey() {
        return key;
      }

      @Override
      public DataInputBuffer getValue() {
        return value;
      }

      @Override
      public Progress getProgress() {
        return progress;
      }

      @Override
      public void close() {}
    };
  }
}
