package mrlab.trials;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** The part of a job's trace that goes to mrlab, with exact counts of the rest. engines/jvm/sample.py explains each field. */
final class TraceSample {
  boolean whole;
  boolean newApi;
  final Map<String, Code> code = new HashMap<>();
  final List<Key> keys = new ArrayList<>();
  long distinctKeys;
  final List<int[]> heaviest = new ArrayList<>();
  boolean heaviestAreGroups;
  final Map<String, Integer> asked = new HashMap<>();
  final List<Task> maps = new ArrayList<>();
  final List<Task> reduces = new ArrayList<>();

  static final class Sampling {
    int wholeRecords;
    int keys;
    int perKey;
    int head;
    int heaviest;
    List<String> asked;
  }

  static final class Code {
    String className;
    String method;
    String file;
    Integer line;
  }

  static final class Origin {
    final String name;
    final Integer job;
    final String given;

    Origin(String name, Integer job, String given) {
      this.name = name;
      this.job = job;
      this.given = given;
    }
  }

  static final class Row {
    int position;
    byte[] text;
    List<Integer> keys;
    String note;
    Integer group;

    Row(byte[] text, String note) {
      this.text = text;
      this.note = note;
    }
  }

  static final class Rows {
    int count;
    final List<Row> rows = new ArrayList<>();
    final Map<Integer, Integer> tally = new TreeMap<>();
    final Map<Integer, Set<String>> findings = new TreeMap<>();
  }

  static final class File {
    String name;
    boolean isMain;
    boolean isText;
    Rows lines;
  }

  static final class Task {
    int number;
    double started;
    double ended;
    String printed;
    Code code;
    Rows input;
    Rows output;
    final List<File> files = new ArrayList<>();
    List<Origin> origins;
    String inputFormat;
    Boolean readsLines;
    Long start;
    Integer firstLine;
    final Map<Integer, Rows> sent = new TreeMap<>();
    int groups;
    int uncombined;
  }

  static final class Neighbour {
    byte[] text;
    Integer key;
    Integer order;
    boolean sameGroup;
  }

  static final class Key {
    byte[] text;
    int reducer;
    int hash;
    List<Integer> otherReducers;
    boolean byCombiner;
    Integer position;
    int group;
    int lastGroup;
    int groupRecords;
    Neighbour before;
    Neighbour after;
  }
}
