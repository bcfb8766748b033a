package mrlab.trials;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FSInputStream;
import org.apache.hadoop.fs.FileAlreadyExistsException;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.ParentNotDirectoryException;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.PathIsNotEmptyDirectoryException;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.util.Progressable;

/** Lies under the driver's PrivateView in place of HDFS, and follows its rules for renaming, deleting and closing. */
public final class MemoryFileSystem extends FileSystem {
  static final URI ADDRESS = URI.create("memory://localhost");

  private static final Path HOME = new Path("/user/root");
  private static final long BLOCK_SIZE = 128 << 20;
  private static final Content FOLDER = new Content();
  private static final NavigableMap<String, Content> ENTRIES = new ConcurrentSkipListMap<>();

  // Every file has this time, so none looks like what an earlier run has left.
  private static long created;

  private Path workingDirectory;
  private boolean closed;

  private static final class Content extends ByteArrayOutputStream {
    byte[] buffer() {
      return buf;
    }
  }

  static void reset(Map<String, byte[]> files) throws IOException {
    ENTRIES.clear();
    created = System.currentTimeMillis();
    makeFolders(HOME);
    for (Map.Entry<String, byte[]> file : files.entrySet()) {
      Content content = newFile(new Path(null, null, file.getKey()));
      content.writeBytes(file.getValue());
      TracedFile.noteGiven(file.getKey(), content);
    }
  }

  /** Returns what holds a file's bytes, which stays the same when the file is renamed, or null. */
  static Object contentOf(Path file) {
    return ENTRIES.get(file.toUri().getPath());
  }

  static long bytesHeld() {
    return ENTRIES.values().stream().mapToLong(content -> content.buffer().length).sum();
  }

  static InputStream read(Path file) {
    return new ByteArrayInputStream(ENTRIES.get(file.toUri().getPath()).toByteArray());
  }

  @Override
  public void initialize(URI name, Configuration conf) throws IOException {
    super.initialize(name, conf);
    setConf(conf);
    workingDirectory = HOME.makeQualified(ADDRESS, null);
  }

  @Override
  public String getScheme() {
    return ADDRESS.getScheme();
  }

  @Override
  public URI getUri() {
    return ADDRESS;
  }

  @Override
  public Path getHomeDirectory() {
    return HOME.makeQualified(ADDRESS, null);
  }

  @Override
  public Path getWorkingDirectory() {
    return workingDirectory;
  }

  @Override
  public void setWorkingDirectory(Path folder) {
    workingDirectory = makeQualified(folder);
  }

  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    Content content = ENTRIES.get(nameOf(path));
    if (content == null) {
      throw new FileNotFoundException("File does not exist: " + makeQualified(path));
    }
    boolean isFolder = content == FOLDER;
    FsPermission permission = FsPermission.createImmutable((short) (isFolder ? 0755 : 0644));
    return new FileStatus(content.size(), isFolder, 1, BLOCK_SIZE, created, created, permission, "root", "supergroup",
        makeQualified(path));
  }

  @Override
  public FileStatus[] listStatus(Path path) throws IOException {
    String name = nameOf(path);
    if (!ENTRIES.containsKey(name)) {
      throw new FileNotFoundException("File " + path + " does not exist.");
    }
    if (ENTRIES.get(name) != FOLDER) {
      return new FileStatus[] {getFileStatus(path)};
    }
    List<FileStatus> children = new ArrayList<>();
    for (String entry : below(name).keySet()) {
      String rest = entry.substring(prefix(name).length());
      if (!rest.contains("/")) {
        children.add(getFileStatus(new Path(path, new Path(null, null, rest))));
      }
    }
    return children.toArray(new FileStatus[0]);
  }

  @Override
  public boolean mkdirs(Path path, FsPermission permission) throws IOException {
    makeFolders(absolute(path));
    return true;
  }

  @Override
  public FSDataOutputStream create(Path path, FsPermission permission, boolean overwrite, int bufferSize,
      short replication, long blockSize, Progressable progress) throws IOException {
    Content old = ENTRIES.get(nameOf(path));
    if (old == FOLDER || (old != null && !overwrite)) {
      throw new FileAlreadyExistsException(nameOf(path) + " already exists" + (old == FOLDER ? " as a directory" : ""));
    }
    return new FSDataOutputStream(TracedFile.watch(nameOf(path), newFile(absolute(path))), statistics);
  }

  @Override
  public FSDataOutputStream append(Path path, int bufferSize, Progressable progress) throws IOException {
    return new FSDataOutputStream(fileAt(path), statistics, fileAt(path).size());
  }

  @Override
  public FSDataInputStream open(Path path, int bufferSize) throws IOException {
    return new FSDataInputStream(new Reader(fileAt(path)));
  }

  @Override
  public boolean rename(Path source, Path target) throws IOException {
    String from = nameOf(source);
    Path to = absolute(ENTRIES.get(nameOf(target)) == FOLDER ? new Path(target, source.getName()) : target);
    String name = nameOf(to);
    if (!ENTRIES.containsKey(from) || name.equals(from)) {
      return ENTRIES.containsKey(from);
    }
    if (ENTRIES.containsKey(name) || ENTRIES.get(nameOf(to.getParent())) != FOLDER || name.startsWith(prefix(from))) {
      return false;
    }
    for (String entry : List.copyOf(below(from).keySet())) {
      ENTRIES.put(name + entry.substring(from.length()), ENTRIES.remove(entry));
    }
    ENTRIES.put(name, ENTRIES.remove(from));
    return true;
  }

  @Override
  public boolean delete(Path path, boolean recursive) throws IOException {
    String name = nameOf(path);
    if (name.equals("/")) {
      return false;
    }
    if (!recursive && !below(name).isEmpty()) {
      throw new PathIsNotEmptyDirectoryException(name + " is non empty");
    }
    below(name).clear();
    return ENTRIES.remove(name) != null;
  }

  @Override
  public void close() throws IOException {
    super.close();
    closed = true;
  }

  private void checkOpen() throws IOException {
    if (closed) {
      throw new IOException("Filesystem closed");
    }
  }

  private Path absolute(Path path) throws IOException {
    checkOpen();
    return Path.getPathWithoutSchemeAndAuthority(makeQualified(path));
  }

  private String nameOf(Path path) throws IOException {
    return absolute(path).toUri().getPath();
  }

  private Content fileAt(Path path) throws IOException {
    Content content = ENTRIES.get(nameOf(path));
    if (content == null || content == FOLDER) {
      String problem = content == null ? "File does not exist: " : "Path is not a file: ";
      throw new FileNotFoundException(problem + nameOf(path));
    }
    return content;
  }

  private static String prefix(String folder) {
    return folder.equals("/") ? folder : folder + "/";
  }

  private static Map<String, Content> below(String folder) {
    return ENTRIES.subMap(prefix(folder), false, prefix(folder) + Character.MAX_VALUE, false);
  }

  private static void makeFolders(Path path) throws IOException {
    if (path != null) {
      makeFolders(path.getParent());
      if (ENTRIES.computeIfAbsent(path.toUri().getPath(), name -> FOLDER) != FOLDER) {
        throw new ParentNotDirectoryException("Parent path is not a directory: " + path);
      }
    }
  }

  private static Content newFile(Path path) throws IOException {
    makeFolders(path.getParent());
    Content content = new Content();
    ENTRIES.put(path.toUri().getPath(), content);
    return content;
  }

  private final class Reader extends FSInputStream {
    private final byte[] bytes;
    private final int length;
    private int position;

    Reader(Content content) {
      bytes = content.buffer();
      length = content.size();
    }

    @Override
    public int read() throws IOException {
      checkOpen();
      return position < length ? bytes[position++] & 0xff : -1;
    }

    @Override
    public int read(byte[] target, int offset, int wanted) throws IOException {
      checkOpen();
      int count = Math.min(wanted, length - position);
      System.arraycopy(bytes, position, target, offset, count);
      position += count;
      statistics.incrementBytesRead(count);
      return count == 0 && wanted > 0 ? -1 : count;
    }

    @Override
    public int available() {
      return length - position;
    }

    @Override
    public void seek(long target) throws IOException {
      if (target < 0 || target > length) {
        throw new EOFException(target < 0 ? "Cannot seek to negative offset" : "Cannot seek after EOF");
      }
      position = (int) target;
    }

    @Override
    public long getPos() {
      return position;
    }

    @Override
    public boolean seekToNewSource(long target) {
      return false;
    }
  }
}
