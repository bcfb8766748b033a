package mrlab.trials;

import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;

/** A JVM has one current folder. It holds the driver's files, and while a job runs that job's distributed cache. */
final class TaskFolder {
  private static final Path CURRENT = Path.of("").toAbsolutePath();
  private static final Path DRIVERS_FILES = beside("drivers-files");
  private static final Path CACHE = beside("cache");

  private TaskFolder() {}

  /** Returns a path in the temporary folder that holds the current one. */
  static Path beside(String name) {
    return CURRENT.resolveSibling(name);
  }

  static void fillForDriver(Map<String, String> uploadsByName) throws IOException {
    for (Path folder : List.of(CURRENT, DRIVERS_FILES, CACHE)) {
      Files.createDirectories(folder);
      FileUtil.fullyDeleteContents(folder.toFile());
    }
    for (Map.Entry<String, String> file : uploadsByName.entrySet()) {
      Path target = CURRENT.resolve(file.getKey());
      Files.createDirectories(target.getParent());
      Files.createLink(target, Program.UPLOADS.resolve(file.getValue()));
    }
  }

  static void fillForTasks(JobConf conf) throws IOException {
    moveAll(CURRENT, DRIVERS_FILES);
    localize(conf, MRJobConfig.CACHE_FILES, MRJobConfig.CACHE_LOCALFILES);
    localize(conf, MRJobConfig.CACHE_ARCHIVES, MRJobConfig.CACHE_LOCALARCHIVES);
  }

  static void giveBackToDriver() throws IOException {
    FileUtil.fullyDeleteContents(CURRENT.toFile());
    moveAll(DRIVERS_FILES, CURRENT);
  }

  /** Copies each file out of HDFS, and links to it by its name or its fragment, as YARN does. */
  private static void localize(JobConf conf, String addresses, String localPaths) throws IOException {
    List<String> links = new ArrayList<>();
    for (String address : conf.getStringCollection(addresses)) {
      URI uri = URI.create(address);
      var source = new org.apache.hadoop.fs.Path(uri.getScheme(), uri.getAuthority(), uri.getPath());
      Path copy = Files.createTempDirectory(CACHE, "").resolve(source.getName());
      FileSystem files = source.getFileSystem(conf);
      download(files, files.getFileStatus(source), copy);
      Path link = CURRENT.resolve(uri.getFragment() != null ? uri.getFragment() : source.getName());
      if (!Files.exists(link)) {
        Files.createSymbolicLink(link, addresses.equals(MRJobConfig.CACHE_ARCHIVES) ? unpacked(copy) : copy);
      }
      links.add(link.toString());
    }
    if (!links.isEmpty()) {
      conf.setStrings(localPaths, links.toArray(new String[0]));
    }
  }

  private static void download(FileSystem files, FileStatus source, Path target) throws IOException {
    if (source.isDirectory()) {
      Files.createDirectory(target);
      for (FileStatus child : files.listStatus(source.getPath())) {
        download(files, child, target.resolve(child.getPath().getName()));
      }
    } else {
      try (var in = files.open(source.getPath())) {
        Files.copy(in, target);
      }
      target.toFile().setReadOnly();
    }
  }

  private static Path unpacked(Path archive) throws IOException {
    File folder = archive.resolveSibling("unpacked").toFile();
    String name = archive.getFileName().toString().toLowerCase();
    if (name.matches(".*\\.(zip|jar)")) {
      FileUtil.unZip(archive.toFile(), folder);
    } else if (name.matches(".*\\.(tar|tgz|tar\\.gz)")) {
      FileUtil.unTar(archive.toFile(), folder);
    } else {
      return archive;
    }
    return folder.toPath();
  }

  private static void moveAll(Path from, Path to) throws IOException {
    try (Stream<Path> entries = Files.list(from)) {
      for (Path entry : entries.toList()) {
        Files.move(entry, to.resolve(entry.getFileName()));
      }
    }
  }
}
