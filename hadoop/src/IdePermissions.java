package mrlab;

import java.net.InetAddress;
import org.apache.hadoop.hdfs.server.namenode.INodeAttributeProvider;
import org.apache.hadoop.hdfs.server.namenode.INodeAttributes;
import org.apache.hadoop.ipc.Server;

/**
 * Lets a program on the host read and write all of HDFS, under whatever user name it has there.
 *
 * <p>Such a program could call itself root anyway. Callers inside the lab get HDFS's usual checks.
 */
public class IdePermissions extends INodeAttributeProvider {
  /** The gateway makes the connections of the `ide` service from this address. */
  private static final String FROM_THE_HOST = "127.0.0.2";

  @Override
  public AccessControlEnforcer getExternalAccessControlEnforcer(AccessControlEnforcer usual) {
    InetAddress caller = Server.getRemoteIp();
    if (caller == null || !caller.getHostAddress().equals(FROM_THE_HOST)) {
      return usual;
    }
    return (owner, supergroup, user, attributes, inodes, names, snapshot, path, ancestor, checkOwner, ancestorAccess,
        parentAccess, access, subAccess, ignoreEmptyFolder) -> {};
  }

  @Override
  public INodeAttributes getAttributes(String[] path, INodeAttributes stored) {
    return stored;
  }

  /** The inherited method would first turn each name on the path into text, and fails on the root's. */
  @Override
  public INodeAttributes getAttributes(byte[][] path, INodeAttributes stored) {
    return stored;
  }

  @Override
  public void start() {}

  @Override
  public void stop() {}
}
