package mrlab.trials;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What mrlab and this JVM say to each other. mrlab's engines/jvm/protocol.py explains each field. */
final class Protocol {
  private Protocol() {}

  static final class Variation {
    Map<String, List<Long>> cuts;
    List<Double> shares;
    boolean emptySplit;
    Integer reducers;
    boolean starved;
    String order;
    String combiner;
    List<String> copies;
    boolean rewinds;
    boolean oneJvm;
    boolean together;
  }

  static final class Request {
    Map<String, byte[]> uploads;
    List<String> classPath;
    Map<String, String> localFiles;
    Map<String, byte[]> hdfs;
    String main;
    List<String> arguments;
    Map<String, String> settings;
    String output;
    int kind;
    Variation varied;
    Variation usual;
    double seconds;
    int nudge;
    boolean traced;
    TraceSample.Sampling sampling;
  }

  static final class Place {
    final String className;
    final String file;
    final Integer line;

    Place(String className, String file, int line) {
      this.className = className;
      this.file = file;
      this.line = line > 0 ? line : null;
    }
  }

  static final class Remark {
    final String kind;
    final Place place;
    final Map<String, String> facts;
    Place otherPlace;

    Remark(String kind, Place place, Map<String, String> facts) {
      this.kind = kind;
      this.place = place;
      this.facts = facts;
    }
  }

  static final class JobRun {
    String name;
    int kind;
    List<String> inputs = new ArrayList<>();
    String output;
    List<String> mappers;
    String combiner;
    String reducer;
    String partitioner;
    String sortComparator;
    String groupingComparator;
    String keyClass;
    String valueClass;
    final Map<String, Place> places = new HashMap<>();
    final Map<String, Set<String>> changedStatics = new HashMap<>();
    int mapTasks;
    int reducers;
    boolean fixedReducers;
    boolean cuttable;
    boolean hasTies;
    long mapDigest;
    long shuffled;
    Map<String, Map<String, Long>> counters = Map.of();
    FullTrace trace;
    TraceSample sample;
  }

  static final class Stop {
    String phase;
    int task;
    String role;
    boolean idle;
    boolean hangs;
    Integer exitCode;
    String stackTrace;
    String hookOutput;
    String printed;
    Integer illegalPartition;
  }

  static final class Part {
    String name;
    byte[] content;
    byte[] text;
    Integer job;
  }

  static final class Reply {
    final List<JobRun> jobs = new ArrayList<>();
    List<Part> parts;
    List<Remark> remarks;
    Stop stop;
    String printed;
    boolean last;
  }
}
