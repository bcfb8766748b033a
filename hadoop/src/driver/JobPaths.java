package mrlab.driver;

import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import mrlab.driver.Layers.Found;
import mrlab.driver.Layers.Origin;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.util.StringUtils;

/** The paths in one job's configuration, and what they mean in the {@link PrivateView}. */
final class JobPaths {
  static final String INPUT = "mapreduce.input.fileinputformat.inputdir";
  private static final String OUTPUT = "mapreduce.output.fileoutputformat.outputdir";
  /** MultipleInputs, of the new API and of the old, keeps lists of PATH;CLASS. */
  private static final List<String> MULTIPLE_INPUTS =
      List.of("mapreduce.input.multipleinputs.dir.formats", "mapred.input.dir.formats");

  final PrivateView view;
  private final Configuration conf;

  JobPaths(Configuration conf) throws IOException {
    this.conf = conf;
    view = (PrivateView) FileSystem.get(conf);
  }

  /** A program written for an IDE names files on its own disk, which no task could read. They now mean HDFS. */
  void moveLocalPaths() {
    for (String name : List.of(INPUT, OUTPUT, "mapreduce.job.working.dir")) {
      if (conf.get(name) != null) {
        conf.set(name, inHdfs(conf.get(name)));
      }
    }
  }

  List<Path> inputs() {
    List<Path> paths = new ArrayList<>();
    for (String path : StringUtils.split(conf.get(INPUT, ""))) {
      paths.add(new Path(StringUtils.unEscapeString(path)));
    }
    for (String name : MULTIPLE_INPUTS) {
      for (String entry : conf.getStringCollection(name)) {
        paths.add(new Path(entry.split(";")[0]));
      }
    }
    return paths.stream().filter(JobPaths::isInHdfs).map(view::absolute).toList();
  }

  /** Returns null if the job writes no folder in HDFS. */
  Path output() {
    String output = conf.get(OUTPUT);
    return output != null && isInHdfs(new Path(output)) ? view.absolute(new Path(output)) : null;
  }

  /** Says where the files behind an input path come from. There is no origin if nothing is there. */
  Set<Origin> origins(Path pattern) throws IOException {
    Set<Origin> origins = EnumSet.noneOf(Origin.class);
    FileStatus[] matches = view.globStatus(pattern);
    for (FileStatus match : matches == null ? new FileStatus[0] : matches) {
      Path path = view.absolute(match.getPath());
      List<Found> files = new ArrayList<>(match.isFile() ? List.of() : view.layers.list(path).values());
      files.removeIf(file -> Layers.isHidden(file.status().getPath()));
      for (Found file : files.isEmpty() ? List.of(view.layers.find(path)) : files) {
        origins.add(file.origin());
      }
    }
    return origins;
  }

  /** YARN fetches the distributed cache's files with no view, so it is given their real paths. */
  void resolveCacheFiles() throws IOException {
    Set<String> links = new HashSet<>();
    for (String name : List.of("mapreduce.job.cache.files", "mapreduce.job.cache.archives")) {
      List<String> resolved = new ArrayList<>();
      for (String address : conf.getStringCollection(name)) {
        resolved.add(resolve(URI.create(inHdfs(address)), links).toString());
      }
      if (!resolved.isEmpty()) {
        conf.setStrings(name, resolved.toArray(String[]::new));
      }
    }
    // Tasks often read every file that getCacheFiles() lists, and would then read what merely lay in the job's folder.
    if (!links.isEmpty() && conf.get("tmpfiles") != null) {
      view.layers.table("unmentioned").forEach(row -> links.add(row[0]));
      List<String> kept = new ArrayList<>(conf.getStringCollection("tmpfiles"));
      kept.removeIf(address -> links.contains(linkName(URI.create(address))));
      conf.set("tmpfiles", String.join(",", kept));
    }
  }

  private URI resolve(URI address, Set<String> links) throws IOException {
    Path path = new Path(address.getScheme(), address.getAuthority(), address.getPath());
    links.add(linkName(address));
    Found file = isInHdfs(path) ? view.layers.find(view.absolute(path)) : null;
    if (file == null) {
      return address;
    }
    view.layers.reportRead(view.absolute(path), file.origin());
    Path real = file.status().getPath();
    boolean needsLink = address.getFragment() != null || !real.getName().equals(path.getName());
    try {
      URI at = real.toUri();
      return new URI(at.getScheme(), at.getAuthority(), at.getPath(), null, needsLink ? linkName(address) : null);
    } catch (URISyntaxException impossible) {
      throw new IOException(impossible);
    }
  }

  /** Leaves a path with a drive letter as it is, for mrlab to explain. */
  private String inHdfs(String paths) {
    String root = view.getUri() + "/";
    return paths.replace("file:" + System.getProperty("user.dir"), view.getHomeDirectory().toString())
        .replaceAll("(^|,)file:/++(?!\\w:)", "$1" + root);
  }

  private static String linkName(URI address) {
    return address.getFragment() != null ? address.getFragment() : new Path(address).getName();
  }

  private static boolean isInHdfs(Path path) {
    return path.toUri().getScheme() == null || path.toUri().getScheme().equals("hdfs");
  }
}
