package mrlab.trials;

import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;

/** Measures how much the live objects grow while a reducer reads its records. Garbage does not count. */
final class HeapMeter {
  private final int records;
  private int read;
  private long least = Long.MAX_VALUE;
  long growth;

  HeapMeter(int records) {
    this.records = records;
  }

  /** Each look takes a full collection, so there are few. They suit input with one large key, or with many. */
  void beforeRecord() {
    if (read == 0 || read == records / 2 || read == records * 9 / 10 || read == records - 1) {
      long live = liveBytes();
      least = Math.min(least, live);
      growth = Math.max(growth, live - least);
    }
    read++;
  }

  /** What the reducer has written lies in the heap too, and would be on disk in a cluster. */
  private static long liveBytes() {
    System.gc();
    long heap = ManagementFactory.getMemoryPoolMXBeans().stream()
        .filter(pool -> pool.getType() == MemoryType.HEAP)
        .mapToLong(pool -> pool.getCollectionUsage().getUsed())
        .sum();
    return heap - MemoryFileSystem.bytesHeld();
  }
}
