package mrlab.trials;

import java.io.IOException;
import java.lang.reflect.Constructor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import mrlab.driver.PrivateView;
import mrlab.trials.Protocol.Variation;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.hadoop.mapreduce.split.JobSplit.TaskSplitMetaInfo;
import org.apache.hadoop.mapreduce.split.JobSplitWriter;
import org.apache.hadoop.mapreduce.split.SplitMetaInfoReader;
import org.apache.hadoop.util.ReflectionUtils;

/**
 * Asks a job's own InputFormat for its splits, and cuts them further where Hadoop could on larger input.
 *
 * <p>A split is an Object here, because those of the mapred and mapreduce interfaces have no common type.
 */
final class Splits {
  final List<Object> splits = new ArrayList<>();
  boolean cuttable;

  private final JobConf conf;
  private final Job job;
  private final boolean newApi;

  Splits(JobConf conf, Variation variation) throws Exception {
    this.conf = conf;
    job = Job.getInstance(conf);
    newApi = conf.getUseNewMapper();
    Object format = newApi ? ReflectionUtils.newInstance(job.getInputFormatClass(), conf) : conf.getInputFormat();
    int maps = variation.cuts == null ? conf.getNumMapTasks() : 1;
    List<?> whole = newApi
        ? Internals.call(format, "getSplits", job)
        : Arrays.asList(Internals.<Object[]>call(format, "getSplits", conf, maps));
    Object empty = null;
    for (Object split : whole) {
      FileSplit part = partOfFile(split);
      if (part == null || !mayCut(split, format, part)) {
        splits.add(split);
        continue;
      }
      cuttable = true;
      long start = part.getStart();
      for (long end : ends(part, variation)) {
        splits.add(resized(split, start, end - start));
        start = end;
      }
      empty = resized(split, part.getPath().getFileSystem(conf).getFileStatus(part.getPath()).getLen(), 0);
    }
    if (variation.emptySplit && empty != null) {
      splits.add(empty);
    }
    // Hadoop starts the longest first.
    splits.sort(Comparator.comparingLong(split -> -lengthOf(split)));
  }

  /** Writes the splits as a client does, and returns where a map task finds each. */
  TaskSplitMetaInfo[] save(Path folder) throws IOException, InterruptedException {
    FileSystem files = folder.getFileSystem(conf);
    if (newApi) {
      JobSplitWriter.createSplitFiles(folder, conf, files, splits.toArray(new InputSplit[0]));
    } else {
      JobSplitWriter.createSplitFiles(folder, conf, files, splits.toArray(new org.apache.hadoop.mapred.InputSplit[0]));
    }
    return SplitMetaInfoReader.readSplitMetaInfo(null, files, conf, folder);
  }

  /** Returns null for a split that is not one stretch of one file. */
  static FileSplit partOfFile(Object split) throws Exception {
    Object inner = isTagged(split) ? Internals.call(split, "getInputSplit") : split;
    if (inner.getClass() == org.apache.hadoop.mapred.FileSplit.class) {
      var old = (org.apache.hadoop.mapred.FileSplit) inner;
      return new FileSplit(old.getPath(), old.getStart(), old.getLength(), new String[0]);
    }
    return inner.getClass() == FileSplit.class ? (FileSplit) inner : null;
  }

  /** Returns the mapper that MultipleInputs has chosen for a split, or null. */
  static Class<?> mapperOf(Object split) throws Exception {
    return isTagged(split) ? Internals.call(split, "getMapperClass") : null;
  }

  static boolean isTagged(Object split) {
    return split.getClass().getName().matches("org\\.apache\\.hadoop\\..*\\.TaggedInputSplit");
  }

  /** A format with its own getSplits(), or a job with a minimum size above the file's, has settled its splits. */
  private boolean mayCut(Object split, Object jobsFormat, FileSplit part) throws Exception {
    Object format = isTagged(split)
        ? ReflectionUtils.newInstance(Internals.<Class<?>>call(split, "getInputFormatClass"), conf)
        : jobsFormat;
    Class<?> splitter = Internals.method(format.getClass(), "getSplits", newApi ? 1 : 2).getDeclaringClass();
    Object context = newApi ? job : part.getPath().getFileSystem(conf);
    return splitter == (newApi ? FileInputFormat.class : org.apache.hadoop.mapred.FileInputFormat.class)
        && part.getLength() > conf.getLong(FileInputFormat.SPLIT_MINSIZE, 0)
        && Internals.<Boolean>call(format, "isSplitable", context, part.getPath());
  }

  /** A reader skips its split's first line, and reads one beyond its end, so a cut lies on the end of a line. */
  private SortedSet<Long> ends(FileSplit part, Variation variation) throws IOException {
    long end = part.getStart() + part.getLength();
    SortedSet<Long> ends = new TreeSet<>();
    FileSystem files = part.getPath().getFileSystem(conf);
    Path real = files instanceof PrivateView view ? view.realPathOf(part.getPath()) : part.getPath();
    List<Long> named = variation.cuts == null ? List.of() : variation.cuts.get(real.toUri().getPath());
    if (named != null) {
      ends.addAll(named);
    } else {
      try (FSDataInputStream in = files.open(part.getPath())) {
        for (double share : variation.shares) {
          in.seek(part.getStart() + (long) (share * part.getLength()));
          int next;
          do {
            next = in.read();
          } while (next != '\n' && next != -1);
          ends.add(in.getPos() - 1);
        }
      }
      ends.remove(end - 1);
    }
    ends.removeIf(cut -> cut <= part.getStart() || cut >= end);
    ends.add(end);
    return ends;
  }

  private Object resized(Object split, long start, long length) throws Exception {
    Path file = partOfFile(split).getPath();
    Object inner = newApi
        ? new FileSplit(file, start, length, new String[0])
        : new org.apache.hadoop.mapred.FileSplit(file, start, length, new String[0]);
    if (!isTagged(split)) {
      return inner;
    }
    Class<?> splitType = newApi ? InputSplit.class : org.apache.hadoop.mapred.InputSplit.class;
    Constructor<?> tagged = split.getClass().getConstructor(splitType, Configuration.class, Class.class, Class.class);
    tagged.setAccessible(true);
    return tagged.newInstance(inner, conf, Internals.call(split, "getInputFormatClass"), mapperOf(split));
  }

  private static long lengthOf(Object split) {
    try {
      return split instanceof InputSplit each
          ? each.getLength()
          : ((org.apache.hadoop.mapred.InputSplit) split).getLength();
    } catch (IOException | InterruptedException error) {
      throw new IllegalStateException(error);
    }
  }
}
