package mrlab;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableUtils;
import org.apache.hadoop.mapred.MapTask.MapOutputBuffer;
import org.apache.hadoop.util.IndexedSortable;
import org.apache.hadoop.util.IndexedSorter;
import org.apache.hadoop.util.Progressable;
import org.apache.hadoop.util.QuickSort;
import sun.misc.Unsafe;

/**
 * Runs Hadoop's QuickSort on an array that holds the first bytes of each Text key, in place of the map task's buffer.
 *
 * <p>In the buffer, each comparison fetches two keys from anywhere in 100 MB. The array is read in sequence, and gives
 * every comparison the same outcome. So even the records of one key come out in Hadoop's own order.
 */
public final class PrefixSort implements IndexedSorter {
  private static final int LEAST_RECORDS = 100_000;
  /** A buffer of the default size holds no more. The array for a larger one might not fit into the task's container. */
  private static final int MOST_RECORDS = 5_000_000;

  @Override
  public void sort(IndexedSortable records, int from, int to) {
    sort(records, from, to, null);
  }

  @Override
  public void sort(IndexedSortable records, int from, int to, Progressable progress) {
    int count = to - from;
    if (count >= LEAST_RECORDS && count <= MOST_RECORDS && records instanceof MapOutputBuffer
        && Fields.get(records, "comparator").getClass() == Text.Comparator.class) {
      try (Prefixes prefixes = new Prefixes(records, from, count)) {
        new QuickSort().sort(prefixes, 0, count, progress);
        prefixes.moveRecords();
      }
    } else {
      new QuickSort().sort(records, from, to, progress);
    }
  }

  /** A prefix holds a record's partition, as many bytes of its key as fit, and the number of those bytes. */
  private static final class Prefixes implements IndexedSortable, AutoCloseable {
    // The buffer describes each record with four numbers. These are the places of three of them.
    private static final int FIELDS = 4, VALUE_START = 0, KEY_START = 1, PARTITION = 2;
    private static final int LENGTH_BITS = 4;
    /** This length marks a key that goes on after its prefix. */
    private static final int LONGER = (1 << LENGTH_BITS) - 1;

    private final IndexedSortable records;
    private final int first;
    /** This lies outside the heap, since a job that nearly fills its heap must not fail here. */
    private final ByteBuffer memory;
    private final LongBuffer prefixes;
    /** For each prefix, this has the place of its record, counted from the first. */
    private final IntBuffer places;

    Prefixes(IndexedSortable records, int first, int count) {
      this.records = records;
      this.first = first;
      memory = ByteBuffer.allocateDirect(count * (Long.BYTES + Integer.BYTES)).order(ByteOrder.nativeOrder());
      prefixes = memory.asLongBuffer();
      places = memory.position(count * Long.BYTES).asIntBuffer();

      byte[] bytes = Fields.get(records, "kvbuffer");
      IntBuffer descriptions = Fields.get(records, "kvmeta");
      int capacity = Fields.get(records, "maxRec"), partitions = Fields.get(records, "partitions");
      int keyBytes = (Integer.SIZE + Integer.numberOfLeadingZeros(partitions - 1) - LENGTH_BITS) / Byte.SIZE;
      for (int place = 0; place < count; place++) {
        int description = (first + place) % capacity * FIELDS;
        int start = descriptions.get(description + KEY_START);
        start += WritableUtils.decodeVIntSize(bytes[start]);
        int length = descriptions.get(description + VALUE_START) - start;
        long prefix = descriptions.get(description + PARTITION);
        for (int index = 0; index < keyBytes; index++) {
          prefix = prefix << Byte.SIZE | (index < length ? Byte.toUnsignedInt(bytes[start + index]) : 0);
        }
        prefixes.put(place, prefix << LENGTH_BITS | (length > keyBytes ? LONGER : length));
        places.put(place, place);
      }
    }

    /** Java would free the memory only at a collection, which may be many spills away. */
    @Override
    public void close() {
      Fields.<Unsafe>get(Unsafe.class, "theUnsafe").invokeCleaner(memory);
    }

    @Override
    public int compare(int one, int other) {
      long prefix = prefixes.get(one);
      int order = Long.compareUnsigned(prefix, prefixes.get(other));
      if (order != 0 || (prefix & LONGER) != LONGER) {
        return order;
      }
      return records.compare(first + places.get(one), first + places.get(other));
    }

    @Override
    public void swap(int one, int other) {
      long prefix = prefixes.get(one);
      prefixes.put(one, prefixes.get(other)).put(other, prefix);
      int place = places.get(one);
      places.put(one, places.get(other)).put(other, place);
    }

    /** Brings the records into the order of their prefixes, one cycle of that permutation after another. */
    void moveRecords() {
      for (int start = 0; start < places.capacity(); start++) {
        int target = start;
        for (int source; (source = places.get(target)) != start; target = source) {
          records.swap(first + target, first + source);
          places.put(target, target);
        }
        places.put(target, target);
      }
    }
  }
}
