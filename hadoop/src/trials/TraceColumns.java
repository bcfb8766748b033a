package mrlab.trials;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.io.DoubleWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;

/** Lists that take a few bytes for each of the millions of records that a trace may hold. */
final class TraceColumns {
  private TraceColumns() {}

  static final class Ints {
    private int[] items = new int[16];
    private int size;

    void add(int item) {
      if (size == items.length) {
        items = Arrays.copyOf(items, size + size / 2);
      }
      items[size++] = item;
    }

    int get(int index) {
      return items[index];
    }

    int size() {
      return size;
    }

    /** Returns the index of the last item that is at most `value`, or -1. The items must be in ascending order. */
    int floor(int value) {
      int found = Arrays.binarySearch(items, 0, size, value);
      return found >= 0 ? found : -found - 2;
    }
  }

  /** Holds texts as bytes, since a Text need not be UTF-8. Each is known by the address that `add` returns. */
  static final class TextStore {
    static final int NULL = -1;
    private static final Set<Class<?>> NUMBERS = Set.of(IntWritable.class, LongWritable.class, DoubleWritable.class);
    private static final int CHUNK = 1 << 16;
    // The page shows less than this of a long text's start and end.
    private static final int HEAD = 4096;
    private static final int TAIL = 64;

    private final List<ByteBuffer> chunks = new ArrayList<>(List.of(ByteBuffer.allocate(CHUNK)));

    int add(byte[] text) {
      if (text == null) {
        return NULL;
      }
      byte[] kept = shortened(text, 0, text.length);
      if (chunks.get(chunks.size() - 1).remaining() < Short.BYTES + kept.length) {
        chunks.add(ByteBuffer.allocate(CHUNK));
      }
      ByteBuffer chunk = chunks.get(chunks.size() - 1);
      int address = Math.multiplyExact(chunks.size() - 1, CHUNK) + chunk.position();
      chunk.putShort((short) kept.length).put(kept);
      return address;
    }

    String string(int address) {
      return address == NULL ? null : new String(get(address), StandardCharsets.UTF_8);
    }

    /** A NullWritable is "(null)", as its own toString() says. */
    byte[] get(int address) {
      if (address == NULL) {
        return "(null)".getBytes(StandardCharsets.UTF_8);
      }
      ByteBuffer chunk = chunks.get(address / CHUNK);
      byte[] text = new byte[chunk.getShort(address % CHUNK)];
      chunk.get(address % CHUNK + Short.BYTES, text);
      return text;
    }

    static byte[] shortened(byte[] text, int start, int end) {
      if (end - start <= HEAD + TAIL) {
        return Arrays.copyOfRange(text, start, end);
      }
      return ByteBuffer.allocate(HEAD + TAIL).put(text, start, HEAD).put(text, end - TAIL, TAIL).array();
    }

    /** Returns null for a NullWritable. */
    static byte[] textOf(Object object) {
      if (object != null && object.getClass() == Text.class) {
        return ((Text) object).copyBytes();
      }
      // The commonest values skip the reflection by which Texts looks for a toString().
      String text = object != null && NUMBERS.contains(object.getClass()) ? object.toString() : Texts.of(object);
      return text == null ? null : text.getBytes(StandardCharsets.UTF_8);
    }

    /** Puts a key and a value on one line, and leaves out a NullWritable, as TextOutputFormat does. */
    byte[] line(int keyAddress, int valueAddress) {
      if (keyAddress == NULL || valueAddress == NULL) {
        return get(keyAddress == NULL ? valueAddress : keyAddress);
      }
      byte[] key = get(keyAddress);
      byte[] value = get(valueAddress);
      return ByteBuffer.allocate(key.length + 1 + value.length).put(key).put((byte) '\t').put(value).array();
    }
  }
}
