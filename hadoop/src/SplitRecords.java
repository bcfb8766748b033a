package mrlab;

import java.io.IOException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.task.TaskAttemptContextImpl;
import org.apache.hadoop.util.ReflectionUtils;

/** Reads a failed mapper's split again, to find its record and those around it. A healthy mapper so pays nothing. */
final class SplitRecords {
  private static final int NEIGHBOURS = 6;

  private final Map<String, Object> report;
  private final long wanted;
  private final List<String> before = new ArrayList<>();
  private final List<String> after = new ArrayList<>();
  private long number;

  /** Records are numbered from 1. */
  SplitRecords(Map<String, Object> report, long wanted) {
    this.report = report;
    this.wanted = wanted;
  }

  /** Returns the name of the input format. With MultipleInputs, each split names its own. */
  static String formatOf(Object split, JobConf conf) throws ReflectiveOperationException {
    if (split.getClass().getSimpleName().equals("TaggedInputSplit")) {
      Method format = split.getClass().getMethod("getInputFormatClass");
      format.setAccessible(true);
      return ((Class<?>) format.invoke(split)).getName();
    }
    String property = conf.getUseNewMapper() ? "mapreduce.job.inputformat.class" : "mapred.input.format.class";
    return conf.get(property, "org.apache.hadoop.mapred.TextInputFormat");
  }

  void read(Object split, JobConf conf, TaskAttemptID attempt) throws Exception {
    if (conf.getUseNewMapper()) {
      readNew((InputSplit) split, new TaskAttemptContextImpl(conf, attempt));
    } else {
      readOld((org.apache.hadoop.mapred.InputSplit) split, conf);
    }
    report.put("before", before);
    report.put("after", after);
  }

  private void readNew(InputSplit split, TaskAttemptContext context) throws Exception {
    var format = ReflectionUtils.newInstance(context.getInputFormatClass(), context.getConfiguration());
    try (RecordReader<?, ?> reader = format.createRecordReader(split, context)) {
      reader.initialize(split, context);
      while (wantsMore() && reader.nextKeyValue()) {
        take(reader.getCurrentKey(), reader.getCurrentValue());
      }
    }
  }

  @SuppressWarnings("unchecked")
  private void readOld(org.apache.hadoop.mapred.InputSplit split, JobConf conf) throws IOException {
    org.apache.hadoop.mapred.RecordReader<Object, Object> reader =
        conf.getInputFormat().getRecordReader(split, conf, Reporter.NULL);
    try {
      Object key = reader.createKey();
      Object value = reader.createValue();
      while (wantsMore() && reader.next(key, value)) {
        take(key, value);
      }
    } finally {
      reader.close();
    }
  }

  private boolean wantsMore() {
    return number < wanted + NEIGHBOURS;
  }

  private void take(Object key, Object value) {
    number++;
    if (number < wanted - NEIGHBOURS) {
      return;
    }
    // The key of a line is its offset in the file, which is no part of the line.
    String text = TaskHook.textOf(value);
    if (!(key instanceof LongWritable || key instanceof NullWritable)) {
      text = TaskHook.textOf(key) + (text.isEmpty() ? "" : "\t" + text);
    }
    if (number == wanted) {
      report.put("record", text);
    } else {
      (number < wanted ? before : after).add(text);
    }
  }
}
