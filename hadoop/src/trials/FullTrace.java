package mrlab.trials;

import java.util.AbstractList;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.IntSupplier;

/**
 * All of a job's trace, for `mrlab check`. mrlab's engines/jvm/trace.py explains each field.
 *
 * <p>Its lists are views, so that a job that fails or hangs has its trace so far.
 */
final class FullTrace {
  private final List<Pair> records;
  private final List<StageRecords> stages;

  FullTrace(Trace trace) {
    records = view(trace::records, id -> {
      Pair record = new Pair(trace, trace.keyAddressOf(id), trace.valueAddressOf(id));
      record.call = trace.callOf(id);
      record.partition = trace.keyOf(id) == null ? null : trace.keyOf(id).reducer;
      return record;
    });
    stages = view(trace.stages::size, index -> new StageRecords(trace, trace.stages.get(index)));
  }

  private static final class Pair {
    final String key;
    final String value;
    Integer call;
    Integer partition;

    Pair(Trace trace, int key, int value) {
      this.key = trace.texts.string(key);
      this.value = trace.texts.string(value);
    }
  }

  private static final class StageRecords {
    final String role;
    final int task;
    Map<String, Object> split;
    final List<Pair> inputs;
    final List<List<Integer>> groups;
    final List<Integer> written;

    StageRecords(Trace trace, TracedStage stage) {
      role = stage.role;
      task = stage.task;
      var part = stage.split == null ? null : stage.split.part;
      if (part != null) {
        split = Map.of("path", part.getPath().toUri().getPath(), "start", part.getStart(), "length", part.getLength());
      }
      inputs = view(stage.inputValues::size, at -> new Pair(trace, stage.inputKeys.get(at), stage.inputValues.get(at)));
      groups = stage.expectedGroups;
      written = view(stage.written::size, stage.written::get);
    }
  }

  private static <T> List<T> view(IntSupplier size, IntFunction<T> item) {
    return new AbstractList<>() {
      @Override
      public T get(int index) {
        return item.apply(index);
      }

      @Override
      public int size() {
        return size.getAsInt();
      }
    };
  }
}
