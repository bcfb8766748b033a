package mrlab.trials;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import mrlab.driver.PrivateView;
import mrlab.trials.TraceSample.Origin;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.compress.CompressionCodecFactory;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.lib.input.CombineFileSplit;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;

/** Says where a mapper's records come from, and whether they are the lines of a file. */
final class TracedSplit {
  final List<Origin> origins = new ArrayList<>();
  // This is null for a split that is not one stretch of one file.
  final FileSplit part;
  final String format;
  final boolean keysAreOffsets;
  final boolean readsLines;
  // This is null unless the records are the lines of one file.
  Integer firstLine;

  TracedSplit(Object split, JobConf conf) throws Exception {
    boolean tagged = Splits.isTagged(split);
    String ofJob = conf.getUseNewMapper()
        ? conf.get(MRJobConfig.INPUT_FORMAT_CLASS_ATTR, "org.apache.hadoop.mapreduce.lib.input.TextInputFormat")
        : conf.get("mapred.input.format.class", "org.apache.hadoop.mapred.TextInputFormat");
    format = tagged ? Internals.<Class<?>>call(split, "getInputFormatClass").getName() : ofJob;
    keysAreOffsets = format.matches("org\\.apache\\.hadoop\\..*\\.(Text|NLine|CombineText)InputFormat");
    readsLines = (keysAreOffsets || format.matches("org\\.apache\\.hadoop\\..*\\.KeyValueTextInputFormat"))
        && conf.get("textinputformat.record.delimiter") == null;

    Object inner = tagged ? Internals.call(split, "getInputSplit") : split;
    part = Splits.partOfFile(split);
    if (part != null) {
      origins.add(originOf(part.getPath(), conf));
      firstLine = readsLines ? firstLineOf(part, conf) : null;
    } else if (inner instanceof CombineFileSplit combined) {
      for (Path file : combined.getPaths()) {
        origins.add(originOf(file, conf));
      }
    }
  }

  private static Origin originOf(Path file, JobConf conf) throws IOException {
    return TracedFile.originOf(file.getFileSystem(conf) instanceof PrivateView view ? view.realPathOf(file) : file);
  }

  /** The reader of any split but a file's first skips the line in which it starts. */
  private static Integer firstLineOf(FileSplit part, JobConf conf) throws Exception {
    if (part.getStart() == 0) {
      return 1;
    }
    if (new CompressionCodecFactory(conf).getCodec(part.getPath()) != null) {
      return null;
    }
    byte[] before;
    try (var in = part.getPath().getFileSystem(conf).open(part.getPath())) {
      before = in.readNBytes((int) part.getStart() + 1);
    }
    int line = 2;
    for (int at = 0; at + 1 < before.length; at++) {
      if (before[at] == '\n' || (before[at] == '\r' && before[at + 1] != '\n')) {
        line++;
      }
    }
    return line;
  }
}
