package mrlab.resident;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import mrlab.Fields;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.http.HttpConfig;
import org.apache.hadoop.io.IOUtils;
import org.apache.hadoop.ipc.Server;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.v2.api.MRClientProtocol;
import org.apache.hadoop.mapreduce.v2.app.AppContext;
import org.apache.hadoop.mapreduce.v2.app.client.MRClientService;
import org.apache.hadoop.mapreduce.v2.app.webapp.AMWebApp;
import org.apache.hadoop.net.NetUtils;
import org.apache.hadoop.yarn.ipc.YarnRPC;
import org.apache.hadoop.yarn.webapp.WebApp;
import org.apache.hadoop.yarn.webapp.WebApps;

/**
 * An ApplicationMaster's service to its clients, whose web server starts only when somebody opens one of its pages.
 *
 * <p>Starting that server is a fifth of a small job's work, and most jobs end before anyone looks. YARN must be told
 * the port at once, so this class holds it and relays each connection.
 */
final class PagesOnDemand extends MRClientService {
  private final AppContext context;
  private final Set<Socket> visitors = ConcurrentHashMap.newKeySet();
  private ServerSocket port;
  private WebApp pages;

  PagesOnDemand(AppContext context) {
    super(context);
    this.context = context;
  }

  /** Does what Hadoop's own method does, but for the web server. */
  @Override
  protected void serviceStart() throws Exception {
    Configuration conf = getConfig();
    Server server = YarnRPC.create(conf).getServer(MRClientProtocol.class, Fields.get(this, "protocolHandler"),
        new InetSocketAddress(0), conf, context.getClientToAMTokenSecretManager(),
        MRJobConfig.DEFAULT_MR_AM_JOB_CLIENT_THREAD_COUNT);
    server.start();
    Fields.set(this, "server", server);
    Fields.set(this, "bindAddress", NetUtils.createSocketAddrForHost(context.getNMHostname(), server.getPort()));

    port = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
    new Thread(this::relayConnections, "pages on demand").start();
  }

  @Override
  public int getHttpPort() {
    return port.getLocalPort();
  }

  /** Guice keeps one web application for the whole JVM, so this one must stop before the next job starts. */
  void closePages() throws IOException {
    port.close();
    // The web server forgets a connection that arrives as it stops, and its visitor would wait for an answer in vain.
    for (Socket visitor : visitors) {
      visitor.close();
    }
    synchronized (this) {
      if (pages != null) {
        pages.stop();
      }
    }
  }

  private synchronized Socket connectToPages() throws IOException {
    if (pages == null && !port.isClosed()) {
      pages = WebApps.$for("mapreduce", AppContext.class, context, "ws")
          .withHttpPolicy(new Configuration(getConfig()), HttpConfig.Policy.HTTP_ONLY).start(new AMWebApp());
    }
    if (port.isClosed()) {
      throw new IOException("The job has ended.");
    }
    return new Socket(InetAddress.getLoopbackAddress(), pages.port());
  }

  private void relayConnections() {
    while (!port.isClosed()) {
      try {
        Socket visitor = port.accept();
        new Thread(() -> relay(visitor), "page visitor").start();
      } catch (IOException closed) {
        return;
      }
    }
  }

  private void relay(Socket visitor) {
    visitors.add(visitor);
    try (visitor; Socket server = connectToPages()) {
      visitor.setTcpNoDelay(true);
      new Thread(() -> copy(visitor, server), "page requests").start();
      copy(server, visitor);
    } catch (IOException ended) {
      // YARN's proxy sends the visitor on to the job's history.
    } finally {
      visitors.remove(visitor);
    }
  }

  private static void copy(Socket from, Socket to) {
    try {
      from.getInputStream().transferTo(to.getOutputStream());
      to.shutdownOutput();
    } catch (IOException closed) {
      IOUtils.closeSocket(to); // This also ends the copy in the other direction.
    }
  }
}
