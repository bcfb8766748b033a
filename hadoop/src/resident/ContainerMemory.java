package mrlab.resident;

import com.sun.security.auth.module.UnixSystem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.yarn.util.ProcfsBasedProcessTree;

/**
 * Lets the NodeManager count a resident and its scripts as part of the container that it works for.
 *
 * <p>YARN measures only the descendants of a container's first process, and a resident is none of them.
 */
public final class ContainerMemory extends ProcfsBasedProcessTree {
  /** stand_in.py makes a link here, named after its container's first process, to the resident's first process. */
  private static final Path LINKS = Path.of("/tmp/mrlab-resident-" + new UnixSystem().getUid());

  private final Path link;
  private ProcfsBasedProcessTree resident;

  public ContainerMemory(String pid) {
    super(pid);
    link = LINKS.resolve(pid);
  }

  @Override
  public void updateProcessTree() {
    super.updateProcessTree();
    try {
      String pid = Files.readSymbolicLink(link).toString();
      resident = resident == null ? new ProcfsBasedProcessTree(pid) : resident;
      resident.updateProcessTree();
    } catch (IOException noLink) {
      resident = null;
    }
  }

  @Override
  public long getRssMemorySize(int olderThanAge) {
    long own = super.getRssMemorySize(olderThanAge);
    return resident == null ? own : own + Math.max(0, resident.getRssMemorySize(olderThanAge));
  }

  @Override
  public String getProcessTreeDump() {
    return super.getProcessTreeDump() + (resident == null ? "" : resident.getProcessTreeDump());
  }
}
