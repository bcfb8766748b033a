package mrlab;

import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.ChecksumFs;
import org.apache.hadoop.fs.DelegateToFileSystem;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/**
 * The NodeManager's view of its own disk.
 *
 * <p>Without its native library, Hadoop starts chmod or readlink some ninety times to fetch a small job's files. This
 * makes the same changes by system calls. Hadoop has two file system interfaces, so there is an entry for each.
 */
public final class LocalFiles extends RawLocalFileSystem {
  @Override
  public void setPermission(Path path, FsPermission permission) throws IOException {
    Files.setAttribute(pathToFile(path).toPath(), "unix:mode", (int) permission.toShort());
  }

  @Override
  public FileStatus getFileLinkStatus(Path path) throws IOException {
    return Files.isSymbolicLink(pathToFile(path).toPath()) ? super.getFileLinkStatus(path) : getFileStatus(path);
  }

  /** For fs.file.impl. */
  public static final class AsFileSystem extends LocalFileSystem {
    public AsFileSystem() {
      super(new LocalFiles());
    }
  }

  /** For fs.AbstractFileSystem.file.impl. */
  public static final class AsFileContext extends ChecksumFs {
    public AsFileContext(URI uri, Configuration conf) throws IOException, URISyntaxException {
      super(new DelegateToFileSystem(uri, new LocalFiles(), conf, "file", false) {
        @Override
        public int getUriDefaultPort() {
          return -1;
        }

        /** The inherited rule is HDFS's, which allows no colon. */
        @Override
        public boolean isValidName(String name) {
          return true;
        }
      });
    }
  }
}
