package mrlab.driver;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.URI;
import java.security.PrivilegedExceptionAction;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import mrlab.Fields;
import mrlab.driver.Layers.Found;
import mrlab.driver.Layers.Origin;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.BlockLocation;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileAlreadyExistsException;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.PathIsNotEmptyDirectoryException;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.util.Progressable;

/**
 * HDFS as a Java program sees it under `mrlab run`: it may read all, and what it changes stays in the run's folder.
 *
 * <p>Programs from courses delete and write fixed paths, on a host of their author's. Here any host means the lab, and
 * the user's own files stay untouched. {@link Layers} has the rules.
 */
public final class PrivateView extends FileSystem {
  static final String BASE = "mrlab.view.base";

  /** A task's own `new Configuration()` does not have the job's settings, so the first that does is kept. */
  private static volatile Configuration settings;

  Layers layers;
  private FileSystem real;
  private URI uri;
  private Path workingDirectory;

  /** Hadoop calls this before it looks up its first file system, since META-INF/services lists the class. */
  public PrivateView() {
    replaceHdfsFor(Thread.currentThread().getContextClassLoader());
  }

  /** Many drivers set fs.hdfs.impl themselves, and would get past the view. So HDFS's names now mean this class. */
  public static void replaceHdfsFor(ClassLoader loader) {
    Map<ClassLoader, Map<String, WeakReference<Class<?>>>> loaders = Fields.get(Configuration.class, "CACHE_CLASSES");
    synchronized (loaders) {
      var classes = loaders.computeIfAbsent(loader, key -> new ConcurrentHashMap<>());
      for (String name : List.of("org.apache.hadoop.hdfs.DistributedFileSystem", "mrlab.LabFileSystem")) {
        classes.put(name, new WeakReference<>(PrivateView.class));
      }
    }
  }

  /** Forgets the driver that has run, for a JVM that runs another. */
  public static void reset() {
    settings = null;
    Layers.reset();
    JobGuard.reset();
  }

  @Override
  public void initialize(URI name, Configuration conf) throws IOException {
    super.initialize(name, conf);
    setConf(conf);
    if (conf.get(BASE) != null || settings == null) {
      settings = conf.get(BASE) != null ? conf : new Configuration();
    }
    URI base = URI.create(settings.get(BASE));
    uri = URI.create("hdfs://" + (name.getAuthority() == null ? "localhost:9000" : name.getAuthority()));
    real = "hdfs".equals(base.getScheme()) ? connect(base) : FileSystem.newInstance(base, settings);
    layers = new Layers(real, settings);
    workingDirectory = layers.home;
  }

  /** Acts as the lab's user. The program may act as its author, who has no rights here. */
  private static FileSystem connect(URI base) throws IOException {
    String user = new Path(settings.get("mrlab.view.home")).getName();
    PrivilegedExceptionAction<FileSystem> connecting = () -> {
      FileSystem hdfs = new DistributedFileSystem();
      hdfs.initialize(base, settings);
      return hdfs;
    };
    try {
      return UserGroupInformation.createRemoteUser(user).doAs(connecting);
    } catch (InterruptedException interrupted) {
      throw new IOException(interrupted);
    }
  }

  @Override
  public String getScheme() {
    return "hdfs";
  }

  @Override
  public URI getUri() {
    return uri;
  }

  /** The inherited answer would look the host up. */
  @Override
  public String getCanonicalServiceName() {
    return null;
  }

  @Override
  protected void checkPath(Path path) {
    if (!"hdfs".equals(path.toUri().getScheme())) {
      super.checkPath(path);
    }
  }

  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    return shown(existing(path).status(), absolute(path));
  }

  @Override
  public FileStatus[] listStatus(Path path) throws IOException {
    Found folder = existing(path);
    if (folder.origin() == Origin.GIVEN) {
      layers.reportRead(path, Origin.GIVEN);
    }
    if (folder.status().isFile()) {
      return new FileStatus[] {shown(folder.status(), absolute(path))};
    }
    List<FileStatus> entries = new ArrayList<>();
    for (Map.Entry<String, Found> entry : layers.list(absolute(path)).entrySet()) {
      entries.add(shown(entry.getValue().status(), Layers.child(absolute(path), entry.getKey())));
    }
    return entries.toArray(FileStatus[]::new);
  }

  @Override
  public BlockLocation[] getFileBlockLocations(FileStatus file, long start, long length) throws IOException {
    return real.getFileBlockLocations(existing(file.getPath()).status(), start, length);
  }

  @Override
  public FSDataInputStream open(Path path, int bufferSize) throws IOException {
    Found file = existing(path);
    if (file.status().isDirectory()) {
      throw new FileNotFoundException("Path is not a file: " + absolute(path));
    }
    layers.reportRead(absolute(path), file.origin());
    return real.open(file.status().getPath(), bufferSize);
  }

  @Override
  public FSDataOutputStream create(Path path, FsPermission permission, boolean overwrite, int bufferSize,
      short replication, long blockSize, Progressable progress) throws IOException {
    if (!overwrite && isTaken(absolute(path))) {
      throw new FileAlreadyExistsException(absolute(path) + " already exists");
    }
    return real.create(forWriting(path), permission, overwrite, bufferSize, replication, blockSize, progress);
  }

  @Override
  public FSDataOutputStream append(Path path, int bufferSize, Progressable progress) throws IOException {
    Found file = existing(path);
    if (!real.exists(forWriting(path))) {
      layers.reportRead(absolute(path), file.origin());
      FileUtil.copy(real, file.status().getPath(), real, forWriting(path), false, getConf());
    }
    return real.append(forWriting(path), bufferSize, progress);
  }

  @Override
  public boolean rename(Path source, Path target) throws IOException {
    Path from = absolute(source);
    Path to = absolute(target);
    if (layers.direct(from) == null || layers.direct(to) == null) {
      to = isDirectory(to) ? Layers.child(to, from.getName()) : to;
      if (layers.find(from) == null || isTaken(to)) {
        return false;
      }
      if (layers.findUnwritten(from) != null) {
        return FileUtil.copy(this, from, this, to, true, getConf());
      }
      real.mkdirs(forWriting(to).getParent());
    }
    return real.rename(forWriting(from), forWriting(to));
  }

  @Override
  public boolean delete(Path path, boolean recursive) throws IOException {
    Found found = layers.find(absolute(path));
    if (found == null) {
      return false;
    }
    if (!recursive && found.status().isDirectory() && !layers.list(absolute(path)).isEmpty()) {
      throw new PathIsNotEmptyDirectoryException(absolute(path).toString());
    }
    layers.delete(absolute(path));
    return true;
  }

  @Override
  public boolean mkdirs(Path path, FsPermission permission) throws IOException {
    return real.mkdirs(forWriting(path), permission);
  }

  @Override
  public void setPermission(Path path, FsPermission permission) throws IOException {
    if (real.exists(forWriting(path))) {
      real.setPermission(forWriting(path), permission);
    }
  }

  @Override
  public long getDefaultBlockSize() {
    return real.getDefaultBlockSize(layers.home);
  }

  @Override
  public short getDefaultReplication() {
    return real.getDefaultReplication(layers.home);
  }

  @Override
  public Path getHomeDirectory() {
    return makeQualified(layers.home);
  }

  @Override
  public Path getWorkingDirectory() {
    return workingDirectory.makeQualified(uri, workingDirectory);
  }

  @Override
  public void setWorkingDirectory(Path path) {
    workingDirectory = absolute(path);
  }

  @Override
  public void close() throws IOException {
    super.close();
    real.close();
  }

  public Path realPathOf(Path path) throws IOException {
    return existing(path).status().getPath();
  }

  Path absolute(Path path) {
    checkPath(path);
    return new Path(workingDirectory, Path.getPathWithoutSchemeAndAuthority(path));
  }

  private Path forWriting(Path path) {
    return layers.forWriting(absolute(path));
  }

  private Found existing(Path path) throws IOException {
    Found found = layers.find(absolute(path));
    if (found == null) {
      throw new FileNotFoundException("File does not exist: " + absolute(path));
    }
    return found;
  }

  /** A shipped file only stands in for a missing one, so it is in nobody's way. */
  private boolean isTaken(Path path) throws IOException {
    Found found = layers.find(path);
    return found != null && found.origin() != Origin.SHIPPED;
  }

  private FileStatus shown(FileStatus file, Path path) {
    return new FileStatus(file.getLen(), file.isDirectory(), file.getReplication(), file.getBlockSize(),
        file.getModificationTime(), file.getAccessTime(), file.getPermission(), file.getOwner(), file.getGroup(),
        makeQualified(path));
  }
}
