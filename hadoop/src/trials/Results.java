package mrlab.trials;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import mrlab.PartText;
import mrlab.trials.Protocol.Part;
import mrlab.trials.Protocol.Request;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** Reads what a driver and its jobs have left. mrlab decides which of it is the result. */
final class Results {
  private Results() {}

  /** The loader has the classes of a SequenceFile's keys and values. */
  static List<Part> read(Request request, ClassLoader loader) throws IOException {
    Thread.currentThread().setContextClassLoader(loader);
    Configuration conf = new Configuration();
    FileSystem files = FileSystem.get(MemoryFileSystem.ADDRESS, conf);
    List<Part> parts = new ArrayList<>();
    addFiles(files, files.getFileStatus(new Path(request.output)), request, conf, parts);
    return parts;
  }

  private static void addFiles(
      FileSystem files, FileStatus entry, Request request, Configuration conf, List<Part> parts) throws IOException {
    String name = entry.getPath().toUri().getPath();
    if (entry.isDirectory()) {
      for (FileStatus child : files.listStatus(entry.getPath())) {
        addFiles(files, child, request, conf, parts);
      }
    } else if (!request.hdfs.containsKey(name)) {
      Part part = new Part();
      part.name = name;
      part.job = TracedFile.originOf(entry.getPath()).job;
      part.content = MemoryFileSystem.read(entry.getPath()).readAllBytes();
      part.text = textOf(entry.getPath(), part.content, conf);
      parts.add(part);
    }
  }

  /** Returns null for a file that is text already, or that cannot be read, as one of a failed task. */
  private static byte[] textOf(Path file, byte[] content, Configuration conf) {
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    try {
      PartText.write(file, conf, text);
    } catch (IOException | RuntimeException | LinkageError unreadable) {
      return null;
    }
    return Arrays.equals(text.toByteArray(), content) ? null : text.toByteArray();
  }
}
