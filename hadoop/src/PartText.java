package mrlab;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.SequenceFile;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.CompressionCodecFactory;

/**
 * Prints a part file as text, as `hadoop fs -text` does.
 *
 * <p>Unlike that, it leaves out a NullWritable as TextOutputFormat would, and shows the fields of a class that has no
 * toString().
 */
public final class PartText {
  private static final byte[] SEQUENCE_FILE = {'S', 'E', 'Q', 6};

  private PartText() {}

  public static void main(String[] arguments) throws IOException {
    try (OutputStream text = new BufferedOutputStream(System.out)) {
      System.setOut(System.err); // A Writable may print as it is read.
      write(new Path(arguments[0]), new Configuration(), text);
    }
  }

  /** The classes of keys and values come from the class loader of `conf`. */
  public static void write(Path part, Configuration conf, OutputStream text) throws IOException {
    CompressionCodec codec = new CompressionCodecFactory(conf).getCodec(part);
    try (InputStream file = part.getFileSystem(conf).open(part);
        InputStream content = codec == null ? file : codec.createInputStream(file)) {
      byte[] start = content.readNBytes(SEQUENCE_FILE.length);
      if (!Arrays.equals(start, SEQUENCE_FILE)) {
        text.write(start);
        content.transferTo(text);
        return;
      }
    }
    try (SequenceFile.Reader records = new SequenceFile.Reader(conf, SequenceFile.Reader.file(part))) {
      for (Object key; (key = records.next((Object) null)) != null; ) {
        StringJoiner line = new StringJoiner("\t", "", "\n");
        for (Object each : List.of(key, records.getCurrentValue((Object) null))) {
          if (!(each instanceof NullWritable)) {
            line.add(WritableText.of(each));
          }
        }
        text.write(line.toString().getBytes(StandardCharsets.UTF_8));
      }
    }
  }
}
