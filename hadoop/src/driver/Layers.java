package mrlab.driver;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.MD5Hash;

/**
 * Says which real file stands behind each path of a {@link PrivateView}.
 *
 * <p>A path means the first of these that exists: what the program wrote, the input that input_at puts there, the
 * real file, and a shipped file of the same name. All state is kept in the run's folder, so that a driver and its
 * tasks agree. The settings come from engines/java/view.py. Every path here is absolute and has no scheme.
 */
final class Layers {
  enum Origin { GIVEN, WRITTEN, SHIPPED, OTHER }

  record Found(FileStatus status, Origin origin) {}

  private static final Set<String> reported = ConcurrentHashMap.newKeySet();

  /** The program has written nothing before this time. */
  static volatile long started = System.currentTimeMillis();

  final Path home;
  private final FileSystem real;
  private final Configuration settings;
  private final Path written;
  private final Path deleted;
  private final Path outputAt;
  private final List<Path> unguarded = new ArrayList<>();
  private final Map<Path, Map<String, FileStatus>> inputs = new ConcurrentHashMap<>();
  private volatile Set<Path> given;

  Layers(FileSystem real, Configuration settings) {
    this.real = real;
    this.settings = settings;
    home = new Path(setting("home"));
    written = absolute(setting("written"));
    deleted = absolute(setting("deleted"));
    outputAt = setting("output-at").isEmpty() ? null : absolute(setting("output-at"));
    for (String[] row : table("unguarded")) {
      unguarded.add(absolute(row[0]));
    }
  }

  static void reset() {
    reported.clear();
    started = System.currentTimeMillis();
  }

  String setting(String name) {
    String value = settings.getRaw("mrlab.view." + name);
    return value == null ? "" : value;
  }

  List<String[]> table(String name) {
    return setting(name).lines().map(line -> line.split("\t")).toList();
  }

  /** Returns the real path of one that has no layers: the output, and what the program may really change. */
  Path direct(Path path) {
    if (outputAt != null && isUnder(path, outputAt)) {
      return moved(path, outputAt, absolute(setting("output")));
    }
    return unguarded.stream().anyMatch(folder -> isUnder(path, folder)) ? path : null;
  }

  Path forWriting(Path path) {
    Path direct = direct(path);
    return direct != null ? direct : moved(path, new Path("/"), written);
  }

  /** Returns null if the view has nothing at this path. */
  Found find(Path path) throws IOException {
    FileStatus own = status(forWriting(path));
    return own != null ? new Found(own, origin(own, Origin.WRITTEN)) : findUnwritten(path);
  }

  Found findUnwritten(Path path) throws IOException {
    if (direct(path) != null || isDeleted(path, deletions())) {
      return null;
    }
    FileStatus input = findInput(path);
    if (input != null) {
      return new Found(input, Origin.GIVEN);
    }
    FileStatus other = status(path);
    if (other != null) {
      return new Found(other, origin(other, Origin.OTHER));
    }
    for (String[] row : table("shipped")) {
      if (row[0].equals(path.getName())) {
        return new Found(real.getFileStatus(absolute(row[1])), Origin.SHIPPED);
      }
    }
    return null;
  }

  /** Returns a folder's entries by name. */
  Map<String, Found> list(Path folder) throws IOException {
    Map<String, Found> entries = new TreeMap<>();
    Found unwritten = findUnwritten(folder);
    if (unwritten != null && unwritten.status().isDirectory()) {
      Map<String, FileStatus> input = inputAt(folder);
      if (input != null) {
        input.forEach((name, status) -> entries.put(name, new Found(status, Origin.GIVEN)));
      } else {
        addEntries(entries, unwritten.status().getPath(), unwritten.origin());
      }
      Set<String> deletions = deletions();
      entries.keySet().removeIf(name -> isDeleted(child(folder, name), deletions));
    }
    if (status(forWriting(folder)) != null) {
      addEntries(entries, forWriting(folder), Origin.WRITTEN);
    }
    return entries;
  }

  /** Takes a path out of the view. Only what the program wrote is really deleted. */
  void delete(Path path) throws IOException {
    real.delete(forWriting(path), true);
    if (findUnwritten(path) != null) {
      real.mkdirs(new Path(deleted, digest(path)));
    }
  }

  /** True for a path inside the input, whether or not it exists. */
  boolean isInInput(Path path) throws IOException {
    return isGiven(path) || table("input-at").stream().anyMatch(row -> isUnder(path.getParent(), absolute(row[0])));
  }

  /** Tells mrlab of data that the program reads. */
  void reportRead(Path path, Origin origin) throws IOException {
    if (origin != Origin.WRITTEN) {
      String line = "read\t" + origin + "\t" + (origin == Origin.GIVEN ? "" : path) + "\n";
      report("read-" + digest(line), line);
    }
  }

  /** Leaves lines for mrlab, which reads them in the order of their names once the driver has ended. */
  void report(String name, String lines) throws IOException {
    Path file = new Path(absolute(setting("reports")), name);
    if (!reported.add(file.toString())) {
      return;
    }
    OutputStream stream;
    try {
      stream = real.create(file, false);
    } catch (IOException failed) {
      if (real.exists(file)) {
        return; // Another task has made the same report.
      }
      throw failed;
    }
    try (stream) {
      stream.write(lines.getBytes(StandardCharsets.UTF_8));
    }
  }

  Path absolute(String path) {
    return new Path(home, Path.getPathWithoutSchemeAndAuthority(new Path(path)));
  }

  static Path child(Path folder, String name) {
    return new Path(folder, new Path(null, null, "./" + name));
  }

  private FileStatus findInput(Path path) throws IOException {
    for (Path at = path; at != null; at = at.getParent()) {
      Map<String, FileStatus> files = inputAt(at);
      if (files == null) {
        continue;
      }
      if (at.equals(path)) {
        // A path with a suffix, such as /data/words.txt, names a file, which the driver may open itself.
        Collection<FileStatus> shown = files.values();
        boolean isFile = shown.size() == 1 && at.getName().contains(".");
        return isFile ? shown.iterator().next() : new FileStatus(0, true, 0, 0, 0, written);
      }
      Path entry = path;
      while (!entry.getParent().equals(at)) {
        entry = entry.getParent();
      }
      FileStatus file = files.get(entry.getName());
      return file == null ? null : status(moved(path, entry, file.getPath()));
    }
    return null;
  }

  /** Returns the files that input_at puts into this folder, or null if it names no such folder. */
  private Map<String, FileStatus> inputAt(Path folder) throws IOException {
    for (String[] row : table("input-at")) {
      if (absolute(row[0]).equals(folder) && !inputs.containsKey(folder)) {
        Map<String, FileStatus> files = new HashMap<>();
        for (FileStatus match : matches(List.of(row).subList(1, row.length))) {
          for (FileStatus file : real.listStatus(match.getPath(), path -> !isHidden(path))) {
            String name = file.getPath().getName();
            files.put(files.containsKey(name) ? files.size() + "-" + name : name, file);
          }
        }
        inputs.put(folder, files);
      }
    }
    return inputs.get(folder);
  }

  private Origin origin(FileStatus file, Origin otherwise) throws IOException {
    return isGiven(Path.getPathWithoutSchemeAndAuthority(file.getPath())) ? Origin.GIVEN : otherwise;
  }

  private boolean isGiven(Path path) throws IOException {
    if (given == null) {
      Set<Path> paths = new HashSet<>();
      for (FileStatus match : matches(setting("given").lines().toList())) {
        paths.add(Path.getPathWithoutSchemeAndAuthority(match.getPath()));
      }
      given = paths;
    }
    return path != null && (given.contains(path) || isGiven(path.getParent()));
  }

  private List<FileStatus> matches(List<String> patterns) throws IOException {
    List<FileStatus> matches = new ArrayList<>();
    for (String pattern : patterns) {
      FileStatus[] found = real.globStatus(absolute(pattern));
      matches.addAll(found == null ? List.of() : List.of(found));
    }
    return matches;
  }

  private void addEntries(Map<String, Found> entries, Path folder, Origin origin) throws IOException {
    for (FileStatus entry : real.listStatus(folder)) {
      entries.put(entry.getPath().getName(), new Found(entry, origin(entry, origin)));
    }
  }

  private Set<String> deletions() throws IOException {
    Set<String> digests = new HashSet<>();
    for (FileStatus mark : status(deleted) == null ? new FileStatus[0] : real.listStatus(deleted)) {
      digests.add(mark.getPath().getName());
    }
    return digests;
  }

  private FileStatus status(Path path) throws IOException {
    try {
      return real.getFileStatus(path);
    } catch (FileNotFoundException absent) {
      return null;
    }
  }

  static boolean isHidden(Path path) {
    return path.getName().startsWith("_") || path.getName().startsWith(".");
  }

  private static boolean isDeleted(Path path, Set<String> deletions) {
    return path != null && (deletions.contains(digest(path)) || isDeleted(path.getParent(), deletions));
  }

  private static boolean isUnder(Path path, Path folder) {
    return path != null && (path.equals(folder) || isUnder(path.getParent(), folder));
  }

  private static Path moved(Path path, Path from, Path to) {
    return path.equals(from) ? to : child(moved(path.getParent(), from, to), path.getName());
  }

  private static String digest(Object text) {
    return MD5Hash.digest(text.toString()).toString();
  }
}
