package mrlab;

import java.net.URI;
import java.util.regex.Pattern;
import org.apache.hadoop.hdfs.DistributedFileSystem;

/**
 * HDFS's usual client, which also knows that all of the NameNode's addresses mean one file system.
 *
 * <p>Programs often hand a path such as hdfs://master:9000/x to FileSystem.get(conf). That works on their author's
 * cluster, where the two agree. Hadoop compares the addresses as text, so here it would answer "Wrong FS".
 */
public class LabFileSystem extends DistributedFileSystem {
  private static final Pattern NAMENODE = Pattern.compile("(?i)(localhost|master|127\\.0\\.0\\.1)(:8020|:9000)?");
  private static final URI DEFAULT = URI.create("hdfs://localhost:9000");

  @Override
  protected URI canonicalizeUri(URI uri) {
    String authority = uri.getAuthority();
    return authority != null && NAMENODE.matcher(authority).matches() ? DEFAULT : super.canonicalizeUri(uri);
  }
}
