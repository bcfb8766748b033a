package mrlab;

import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapreduce.Counter;
import org.apache.hadoop.util.ReflectionUtils;

/** The key and the value that a reducer or a combiner was last given. It keeps bytes, since a job may alter objects. */
final class LatestPair {
  /** The thread that runs the reducer or the combiner. A combiner may run in one of Hadoop's background threads. */
  final Thread thread = Thread.currentThread();

  private final Counter groups;
  // The mapred API reads each key ahead of its value, so the latest key may belong to the next group.
  private Copy latestKey = new Copy();
  private Copy key = new Copy();
  private final Copy value = new Copy();
  private long groupOfValue;
  private long values;
  private long keys;

  /** Hadoop counts a reducer's groups. A combiner has no such counter, so its different keys are counted here. */
  LatestPair(Counter groups) {
    this.groups = groups;
  }

  void sawKey(Writable read, DataInputBuffer buffer, int start) {
    latestKey.set(read, buffer, start);
  }

  void sawValue(Writable read, DataInputBuffer buffer, int start) {
    Copy spare = key;
    key = latestKey;
    latestKey = spare;
    if (groups == null && (values == 0 || !key.isLike(spare))) {
      keys++;
    }
    value.set(read, buffer, start);
    groupOfValue = group();
    values++;
  }

  long values() {
    return values;
  }

  /** Adds the pair to a report. The job's own readFields() and toString() are called only if that is allowed. */
  void describe(Map<String, Object> report, Configuration conf, boolean mayRunJobsCode) throws IOException {
    boolean hasValue = values > 0 && groupOfValue == group();
    report.put("number", values);
    report.put("groups", group());
    report.put("key", (hasValue ? key : latestKey).text(conf, mayRunJobsCode));
    report.put("value", hasValue ? value.text(conf, mayRunJobsCode) : null);
  }

  private long group() {
    return groups == null ? keys : groups.getValue();
  }

  private static final class Copy {
    private final byte[] bytes = new byte[4096];
    private Writable object;
    private int length;

    void set(Writable read, DataInputBuffer buffer, int start) {
      object = read;
      length = buffer.getPosition() - start;
      if (length <= bytes.length) {
        System.arraycopy(buffer.getData(), start, bytes, 0, length);
      }
    }

    boolean isLike(Copy other) {
      return length == other.length
          && (length > bytes.length || Arrays.equals(bytes, 0, length, other.bytes, 0, length));
    }

    String text(Configuration conf, boolean mayRunJobsCode) throws IOException {
      if (object == null || !(mayRunJobsCode || object.getClass().getName().startsWith("org.apache.hadoop.io."))) {
        return null;
      }
      if (length > bytes.length) {
        return TaskHook.textOf(object);
      }
      DataInputBuffer in = new DataInputBuffer();
      in.reset(bytes, length);
      Writable fresh = ReflectionUtils.newInstance(object.getClass(), conf);
      fresh.readFields(in);
      return TaskHook.textOf(fresh);
    }
  }
}
