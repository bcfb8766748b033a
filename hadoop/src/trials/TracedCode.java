package mrlab.trials;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import mrlab.trials.TraceSample.Code;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;

/** Finds the method behind each of a job's decisions, and its place in the user's code. */
final class TracedCode {
  private static final String RAW_COMPARE = "compare([BII[BII)I";

  private TracedCode() {}

  /** Returns the method that Hadoop calls. A map() or reduce() with other parameters than Hadoop's is not that. */
  static Code ofStage(TracedStage stage) {
    if (stage.usersClass == null) {
      return null;
    }
    if (stage.hasOwnLoop) {
      return codeOf(stage.usersClass, "run");
    }
    String name = stage.role.equals("mapper") ? "map" : "reduce";
    Class<?> owner = stage.usersClass;
    while (stage.newApi && Program.isInJars(owner) && !overrides(owner, name)) {
      owner = owner.getSuperclass();
    }
    return codeOf(Program.isInJars(owner) ? stage.usersClass : owner, name);
  }

  private static boolean overrides(Class<?> type, String method) {
    Class<?>[] parameters = method.equals("map")
        ? new Class<?>[] {Object.class, Object.class, Mapper.Context.class}
        : new Class<?>[] {Object.class, Iterable.class, Reducer.Context.class};
    return Stream.of(type.getDeclaredMethods())
        .anyMatch(each -> each.getName().equals(method) && Arrays.equals(each.getParameterTypes(), parameters));
  }

  /** Returns the code that takes a record from a mapper to its group, by its role. */
  static Map<String, Code> ofShuffle(JobRunner job) {
    Map<String, Code> code = new HashMap<>();
    Trace trace = job.trace;
    TracedStage reducer = trace.reduces.get(0);
    JobConf conf = reducer.conf;
    Class<?> keyClass = conf.getMapOutputKeyClass();
    code.put("hash", codeOf(keyClass, "hashCode"));
    code.put("sort", codeOf(reducer.sorting, keyClass, true));
    if (job.summary.groupingComparator != null) {
      // The older interface gives a grouping comparator the keys themselves, and not their bytes.
      code.put("grouping", codeOf(reducer.grouping, keyClass, reducer.newApi));
    }
    Class<?> partitioner = conf.getClassByNameOrNull(job.summary.partitioner);
    if (partitioner != null) {
      code.put("partitioner", codeOf(partitioner, "getPartition"));
    }
    trace.maps.stream().flatMap(task -> task.combiners.stream()).findFirst()
        .ifPresent(combiner -> code.put("combiner", ofStage(combiner)));
    return code;
  }

  /** WritableComparator's own methods lead from the keys' bytes to the keys, and from there to their compareTo(). */
  private static Code codeOf(RawComparator<?> comparator, Class<?> keyClass, boolean getsBytes) {
    Class<?> type = comparator.getClass();
    String ofKeys = "compare(Lorg/apache/hadoop/io/WritableComparable;Lorg/apache/hadoop/io/WritableComparable;)I";
    Code code = getsBytes ? codeOf(type, RAW_COMPARE) : codeOf(type, "compare(Ljava/lang/Object;Ljava/lang/Object;)I");
    if (code.line == null) {
      code = codeOf(type, ofKeys);
    }
    boolean isOnlyHadoops = code.line == null && Stream.<Class<?>>iterate(type, each -> each.getSuperclass())
        .dropWhile(Program::isInJars).findFirst().orElseThrow() == WritableComparator.class;
    return isOnlyHadoops ? codeOf(keyClass, "compareTo") : code;
  }

  /** `method` is a name, with a descriptor if it must have one. It has a line if the user's jars define it. */
  private static Code codeOf(Class<?> type, String method) {
    Code code = new Code();
    code.className = type.getName();
    code.method = method.replaceFirst("\\(.*", "");
    for (Class<?> owner = type; Program.isInJars(owner) && code.line == null; owner = owner.getSuperclass()) {
      try {
        var place = new Bytecode(owner).placeOf(method);
        code.file = place.line == null ? null : place.file;
        code.line = place.line;
      } catch (RuntimeException unreadable) {
        break;
      }
    }
    return code;
  }
}
