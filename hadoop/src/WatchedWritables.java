package mrlab;

import java.io.IOException;
import java.io.InputStream;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.serializer.Deserializer;
import org.apache.hadoop.io.serializer.WritableSerialization;

/**
 * Hadoop's own serialization of Writables, which also shows a TaskHook the task's split and its latest key and value.
 *
 * <p>Hadoop makes one instance for each reader, in both of its APIs, so the caller of the constructor tells what the
 * instance will read. Every other caller gets Hadoop's own deserializer.
 */
public final class WatchedWritables extends WritableSerialization {
  private final TaskHook hook = TaskHook.ofThisThread();
  private boolean readsSplit;
  private LatestPair pair;
  private int deserializers;

  public WatchedWritables() {
    boolean readsPairs = false;
    boolean combines = false;
    for (StackTraceElement frame : hook == null ? new StackTraceElement[0] : new Throwable().getStackTrace()) {
      String owner = frame.getClassName();
      String method = frame.getMethodName();
      if (method.equals("closeQuietly")) {
        return; // After a failure Hadoop runs the combiner once more, which must not hide the pair that failed.
      }
      readsSplit |= method.equals("getSplitDetails");
      readsPairs |= method.equals("<init>")
          && (owner.endsWith(".ReduceContextImpl") || owner.endsWith("$ValuesIterator"));
      combines |= method.equals("combine") || method.equals("combineAndSpill");
    }
    if (readsPairs) {
      pair = hook.newPair(combines);
    }
  }

  @Override
  public Deserializer<Writable> getDeserializer(Class<Writable> type) {
    Deserializer<Writable> plain = super.getDeserializer(type);
    // A reader asks for its key's deserializer first, and then for its value's.
    int number = deserializers++;
    if (pair != null && number < 2) {
      return new Watched(plain, number == 0);
    }
    return readsSplit && number == 0 ? new Watched(plain, false) : plain;
  }

  private final class Watched implements Deserializer<Writable> {
    private final Deserializer<Writable> plain;
    private final boolean readsKeys;
    private DataInputBuffer buffer;

    Watched(Deserializer<Writable> plain, boolean readsKeys) {
      this.plain = plain;
      this.readsKeys = readsKeys;
    }

    @Override
    public void open(InputStream in) throws IOException {
      buffer = pair != null && in instanceof DataInputBuffer ? (DataInputBuffer) in : null;
      plain.open(in);
    }

    @Override
    public Writable deserialize(Writable reused) throws IOException {
      int start = buffer == null ? 0 : buffer.getPosition();
      Writable read = plain.deserialize(reused);
      if (buffer != null && readsKeys) {
        pair.sawKey(read, buffer, start);
      } else if (buffer != null) {
        pair.sawValue(read, buffer, start);
      } else if (readsSplit) {
        hook.sawSplit(read);
      }
      return read;
    }

    @Override
    public void close() throws IOException {
      plain.close();
    }
  }
}
