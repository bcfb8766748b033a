package mrlab;

import java.io.File;
import java.util.Timer;
import java.util.TimerTask;
import org.apache.hadoop.conf.Configurable;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.util.ServicePlugin;

/**
 * Makes a running NameNode or DataNode follow dfs.replication, which changes with the number of workers.
 *
 * <p>Most programs read the setting themselves. A DataNode supplies it to WebHDFS uploads, and the NameNode supplies it
 * to users of FileContext, such as YARN's log aggregation. Restarting either daemon would disturb running jobs.
 */
public class DefaultReplication implements ServicePlugin {
  private static final String SETTING = "dfs.replication";
  private static final File INCLUDED = new File("/var/lib/mrlab/workers.xml");

  private final Timer timer = new Timer("default replication", true);

  @Override
  public void start(Object daemon) {
    timer.schedule(new TimerTask() {
      private Boolean wasIncluded;

      @Override
      public void run() {
        Boolean included = INCLUDED.exists();
        if (!included.equals(wasIncluded)) {
          wasIncluded = included;
          apply(daemon, new Configuration().getInt(SETTING, 1));
        }
      }
    }, 0, 250);
  }

  private static void apply(Object daemon, int copies) {
    ((Configurable) daemon).getConf().setInt(SETTING, copies);
    if (daemon.getClass().getSimpleName().equals("NameNode")) {
      Object defaults = Fields.get(Fields.get(daemon, "namesystem"), "serverDefaults");
      Fields.set(defaults, "replication", (short) copies);
    }
  }

  @Override
  public void stop() {
    timer.cancel();
  }

  @Override
  public void close() {
    stop();
  }
}
