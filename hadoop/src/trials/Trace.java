package mrlab.trials;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import mrlab.trials.TraceColumns.Ints;
import mrlab.trials.TraceColumns.TextStore;

/** Every record that one job's tasks wrote. FullTrace gives them all, and TraceSampler takes what a page can show. */
final class Trace {
  final long started = System.nanoTime();
  final TextStore texts = new TextStore();
  final List<Key> keys = new ArrayList<>();
  // These are in the order in which they ran. The next two lists leave out the combiners.
  final List<TracedStage> stages = new ArrayList<>();
  final List<TracedStage> maps = new ArrayList<>();
  final List<TracedStage> reduces = new ArrayList<>();

  // A record's id is its index in these four. A reducer's record has no Key, but only its text.
  private final List<Key> recordKeys = new ArrayList<>();
  private final Ints keyAddresses = new Ints();
  private final Ints valueAddresses = new Ints();
  private final Ints recordCalls = new Ints();
  private final Map<Key, Key> byBytes = new HashMap<>();

  /** A key on its way to one reducer. Keys are equal if their bytes are, whatever the user's equals() says. */
  static final class Key {
    final byte[] bytes;
    final int reducer;
    int text;
    int hash;
    // This counts the records that mappers wrote.
    int records;
    // This is its first place in its reducer's input, and `number` its place among the keys that the page has.
    int position = -1;
    int number = -1;
    // A partitioner may send the same bytes to several reducers. Those keys form a ring.
    Key twin = this;

    private Key(byte[] bytes, int reducer) {
      this.bytes = bytes;
      this.reducer = reducer;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Key key && Arrays.equals(bytes, key.bytes);
    }

    @Override
    public int hashCode() {
      return Arrays.hashCode(bytes);
    }
  }

  /** Returns the key with these bytes for this reducer. Only a new one asks for its text. */
  Key key(byte[] bytes, int reducer, Supplier<byte[]> text) {
    Key fresh = new Key(bytes, reducer);
    Key first = byBytes.putIfAbsent(fresh, fresh);
    if (first != null) {
      Key key = first;
      do {
        if (key.reducer == reducer) {
          return key;
        }
        key = key.twin;
      } while (key != first);
      fresh.twin = first.twin;
      first.twin = fresh;
    }
    fresh.text = texts.add(text.get());
    keys.add(fresh);
    return fresh;
  }

  /** Counts the keys that mappers wrote, each once however many reducers it went to. */
  long distinctKeys() {
    return byBytes.keySet().stream().filter(key -> key.records > 0 || twins(key).stream().anyMatch(twin -> twin.records > 0)).count();
  }

  static List<Key> twins(Key key) {
    List<Key> others = new ArrayList<>();
    for (Key other = key.twin; other != key; other = other.twin) {
      others.add(other);
    }
    return others;
  }

  int addRecord(Key key, int keyAddress, byte[] value, int call) {
    recordKeys.add(key);
    keyAddresses.add(keyAddress);
    valueAddresses.add(texts.add(value));
    recordCalls.add(call);
    return records() - 1;
  }

  int records() {
    return recordCalls.size();
  }

  int keyAddressOf(int record) {
    return keyAddresses.get(record);
  }

  int valueAddressOf(int record) {
    return valueAddresses.get(record);
  }

  Key keyOf(int record) {
    return recordKeys.get(record);
  }

  /** Returns the value of a record that has a Key, and the whole of any other. */
  byte[] textOf(int record) {
    return keyOf(record) == null ? texts.line(keyAddressOf(record), valueAddressOf(record)) : texts.get(valueAddressOf(record));
  }

  int callOf(int record) {
    return recordCalls.get(record);
  }
}
