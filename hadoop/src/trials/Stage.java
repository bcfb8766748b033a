package mrlab.trials;

import java.io.IOException;
import java.util.Iterator;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.WritableUtils;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.hadoop.util.ReflectionUtils;

/** One run of the user's mapper, combiner or reducer. A class of StandIns runs it, and reports here what it does. */
final class Stage {
  final String role;
  final TracedStage trace;
  final RoundTrip keyTest;
  final RoundTrip valueTest;
  // True if it has no input at all.
  boolean idle;
  // This is null unless the request asks for a reducer's memory.
  HeapMeter heap;

  private final TaskRun task;
  private final JobConf conf;
  private final Class<?> chosen;
  private final String className;
  private final boolean copies;
  private final boolean writesSequenceFile;

  /** A mapper may have the part of a file that it reads, and the class that MultipleInputs chose for it. */
  Stage(TaskRun task, String role, FileSplit part, Class<?> chosen) {
    this.task = task;
    this.role = role;
    this.chosen = chosen;
    conf = task.conf;
    className = className(conf, role);
    copies = task.job.variation.copies.contains(role);
    keyTest = new RoundTrip(conf, task.job.run);
    valueTest = new RoundTrip(conf, task.job.run);
    String format = conf.get(
        isNewApi(conf, role) ? MRJobConfig.OUTPUT_FORMAT_CLASS_ATTR : "mapred.output.format.class", "");
    writesSequenceFile = format.endsWith(".SequenceFileOutputFormat");
    idle = part != null && part.getLength() == 0;
    trace = task.job.trace == null ? null : new TracedStage(task, role, isNewApi(conf, role));
  }

  private static boolean isNewApi(JobConf conf, String role) {
    return switch (role) {
      case "mapper" -> conf.getUseNewMapper();
      case "combiner" -> conf.get("mapred.combiner.class") == null;
      default -> conf.getUseNewReducer();
    };
  }

  private static String property(JobConf conf, String role) {
    if (!isNewApi(conf, role)) {
      return "mapred." + role + ".class";
    }
    return switch (role) {
      case "mapper" -> MRJobConfig.MAP_CLASS_ATTR;
      case "combiner" -> MRJobConfig.COMBINE_CLASS_ATTR;
      default -> MRJobConfig.REDUCE_CLASS_ATTR;
    };
  }

  /** Returns null for a job that has no combiner. */
  static String className(JobConf conf, String role) {
    String identity = isNewApi(conf, role) ? "org.apache.hadoop.mapreduce." : "org.apache.hadoop.mapred.lib.Identity";
    return conf.get(property(conf, role), switch (role) {
      case "mapper" -> identity + "Mapper";
      case "reducer" -> identity + "Reducer";
      default -> null;
    });
  }

  /** Makes Hadoop start a stand-in, which then calls `newUsersObject`. */
  void standInForUsersClass() {
    boolean maps = role.equals("mapper");
    Class<?> standIn = isNewApi(conf, role)
        ? (maps ? StandIns.NewMapper.class : StandIns.NewReducer.class)
        : (maps ? StandIns.OldMapper.class : StandIns.OldReducer.class);
    conf.set(property(conf, role), standIn.getName());
    task.running = this;
  }

  @SuppressWarnings("unchecked")
  <T> T newUsersObject() {
    conf.set(property(conf, role), className);
    Class<?> type = conf.getClass(property(conf, role), null);
    if (trace != null) {
      trace.begins(chosen != null ? chosen : type);
    }
    Overrides.examine(chosen != null ? chosen : type, task.job.run);
    task.job.locate(role, type, role.equals("mapper") ? "map" : "reduce");
    return (T) ReflectionUtils.newInstance(type, conf);
  }

  /** A new group begins. */
  void nextCall() {
    if (trace != null) {
      trace.groupBegins();
    }
  }

  void read(Object key, Object value) {
    if (trace != null) {
      trace.read(key, value);
    }
  }

  void inputEnded() {
    if (trace != null) {
      trace.inputEnded();
    }
  }

  /** The shuffle traces its own records, so this is for those that go to the job's output. */
  void wrote(Object key, Object value) {
    if (!role.equals("reducer") && task.job.summary.reducers > 0) {
      return;
    }
    if (trace != null) {
      trace.wrote(key, value);
    }
    if (writesSequenceFile) {
      keyTest.test(key);
      valueTest.test(value);
    }
  }

  boolean copies() {
    return copies;
  }

  /** Returns the object itself, as Hadoop does, unless this stage is to get copies. */
  Object handOver(Object object) {
    return copies ? copyOf(object) : object;
  }

  Object copyOf(Object object) {
    if (!(object instanceof Writable writable) || object instanceof NullWritable) {
      return object;
    }
    // What a RecordReader makes is never written in a real run, so its write() need not be complete.
    try {
      Object copy = WritableUtils.clone(writable, conf);
      return !Program.isInJars(object.getClass()) || Texts.state(copy).equals(Texts.state(object)) ? copy : object;
    } catch (RuntimeException cannotBeCopied) {
      return object;
    }
  }

  void overwrite(Object copy, Object original) {
    try {
      if (copy != original) {
        ReflectionUtils.copy(conf, original, copy);
      }
    } catch (IOException error) {
      throw new IllegalStateException(error);
    }
  }

  /** Returns Hadoop's own iterator, unless the trial changes how values are handed over. */
  Iterator<Object> values(Iterator<Object> hadoops, Runnable afterNext) {
    SecondLoops loops = task.job.variation.rewinds ? task.job.run.secondLoops : null;
    return copies || loops != null ? new Values(hadoops, this, loops, afterNext) : hadoops;
  }
}
