package mrlab.driver;

import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Random;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.concurrent.Callable;
import mrlab.driver.Layers.Found;
import mrlab.driver.Layers.Origin;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.TextInputFormat;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.JobPriority;
import org.apache.hadoop.mapreduce.JobStatus;
import org.apache.hadoop.mapreduce.TaskCompletionEvent;
import org.apache.hadoop.mapreduce.protocol.ClientProtocol;
import org.apache.hadoop.mapreduce.protocol.ClientProtocolProvider;
import org.apache.log4j.Level;
import org.apache.log4j.Logger;

/**
 * Looks at each job that a driver submits under `mrlab run`, and tells mrlab what it reads and writes.
 *
 * <p>A job that would read other data in place of the user's input is not run, and neither is any job after it. The
 * driver is told that they succeeded, so that it goes on and shows all of its paths, which mrlab then prints.
 */
public final class JobGuard implements InvocationHandler {
  /** A driver sets these for its author's own machine or cluster. */
  private static final String CLUSTER_SETTINGS = "^(fs\\.(defaultFS|hdfs\\.impl)|dfs\\.(nameservices|client\\.use\\..*)"
      + "|yarn\\.resourcemanager\\.(hostname|.*address|ha\\.enabled)|(yarn|mapreduce)\\.application\\.classpath"
      + "|mapreduce\\.(framework\\.name|jobhistory\\.address|job\\.jar|app-submission\\.cross-platform))$";
  private static final String FRAMEWORK = "mapreduce.framework.name";
  /** A driver that loops until its result settles might never end when its jobs do nothing. */
  private static final int MOST_SKIPPED = 30;

  private static int jobs;
  private static int skipped;
  private static boolean hasReadInput;

  private final ClientProtocol client;
  private final Configuration conf;
  private JobID skippedJob;

  private JobGuard(ClientProtocol client, Configuration conf) {
    this.client = client;
    this.conf = conf;
  }

  /** Prepares a job's configuration, and only then makes the client that will submit it. */
  public static ClientProtocol around(Configuration conf, Callable<ClientProtocol> client) throws IOException {
    prepare(conf);
    try {
      Class<?>[] interfaces = {ClientProtocol.class};
      JobGuard guard = new JobGuard(client.call(), conf);
      return (ClientProtocol) Proxy.newProxyInstance(JobGuard.class.getClassLoader(), interfaces, guard);
    } catch (Exception failed) {
      throw new IOException(failed);
    }
  }

  static synchronized void reset() {
    jobs = 0;
    skipped = 0;
    hasReadInput = false;
  }

  @Override
  public Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
    // This is the last call before Hadoop reads the input and copies the job's files.
    if (method.getName().equals("getNewJobID") && !admit()) {
      return skippedJob;
    }
    if (skippedJob != null && arguments != null && skippedJob.equals(arguments[0])) {
      if (method.getName().equals("submitJob")) { // No ApplicationMaster will remove the job's staging folder.
        Path staging = new Path((String) arguments[1]);
        staging.getFileSystem(conf).delete(staging, true);
      }
      return switch (method.getName()) {
        case "getJobCounters" -> new Counters();
        case "getTaskCompletionEvents" -> TaskCompletionEvent.EMPTY_ARRAY;
        default -> new JobStatus(skippedJob, 1, 1, 1, 1, JobStatus.State.SUCCEEDED, JobPriority.NORMAL, "", "", "", "");
      };
    }
    try {
      return method.invoke(client, arguments);
    } catch (InvocationTargetException thrown) {
      throw thrown.getCause();
    }
  }

  /** Reports the job, and returns true if it may run. */
  private boolean admit() throws IOException {
    synchronized (JobGuard.class) {
      JobPaths paths = new JobPaths(conf);
      Layers layers = paths.view.layers;
      StringBuilder report = new StringBuilder();
      boolean readsOther = false;
      boolean readsMissing = false;
      for (Path input : paths.inputs()) {
        Set<Origin> origins = paths.origins(input);
        boolean isOther = origins.contains(Origin.OTHER) || origins.contains(Origin.SHIPPED);
        // Hadoop's own refusal explains a gap in the input, or in what an earlier job was to write.
        boolean isMissing = origins.isEmpty() && jobs == skipped
            && layers.direct(input) == null && !layers.isInInput(input);
        hasReadInput |= origins.contains(Origin.GIVEN);
        readsOther |= isOther;
        readsMissing |= isMissing;
        String kind = isOther || isMissing ? "unnamed" : origins.contains(Origin.GIVEN) ? "given" : "own";
        report.append(String.join("\t", "input", kind, input + "\n"));
      }
      if (paths.output() != null) {
        report.append(String.join("\t", "output", layers.forWriting(paths.output()).toString(), paths.output() + "\n"));
      }
      boolean runs = skipped == 0 && !readsMissing && (hasReadInput || !readsOther);
      layers.report(String.format("job-%06d", ++jobs), "job\t" + (runs ? "run" : "skipped") + "\t\n" + report);
      if (runs) {
        paths.resolveCacheFiles();
      } else {
        skip(paths);
      }
      return runs;
    }
  }

  /** Leaves the job nothing to read or to copy, and makes the output that the driver will expect. */
  private void skip(JobPaths paths) throws IOException {
    if (++skipped > MOST_SKIPPED) {
      System.exit(1);
    }
    Logger.getRootLogger().setLevel(Level.OFF);
    skippedJob = new JobID("skipped" + Long.toHexString(new Random().nextLong()), skipped);
    if (paths.output() != null) {
      paths.view.create(new Path(paths.output(), "part-r-00000")).close();
    }
    Path nothing = paths.view.makeQualified(new Path("/mrlab-nothing"));
    paths.view.mkdirs(nothing);
    conf.set(JobPaths.INPUT, nothing.toString());
    conf.set("mapred.input.format.class", TextInputFormat.class.getName());
    conf.set("mapreduce.job.inputformat.class", "org.apache.hadoop.mapreduce.lib.input.TextInputFormat");
    List.of("tmpfiles", "mapreduce.job.cache.files", "mapreduce.job.cache.archives").forEach(conf::unset);
  }

  /** Points a job at the lab, and takes what an earlier run left at its output path out of the view. */
  private static void prepare(Configuration conf) throws IOException {
    Configuration lab = new Configuration();
    boolean wasMeantToBeLocal = "local".equals(conf.get(FRAMEWORK)) && !"local".equals(lab.get(FRAMEWORK));
    conf.getValByRegex(CLUSTER_SETTINGS).keySet().forEach(conf::unset);
    for (String name : lab.getValByRegex(CLUSTER_SETTINGS).keySet()) {
      // The source tells Suitability that this is the lab's own value.
      String[] sources = lab.getPropertySources(name);
      conf.set(name, lab.getRaw(name), sources == null ? null : sources[sources.length - 1]);
    }
    JobPaths paths = new JobPaths(conf);
    paths.moveLocalPaths();
    Layers layers = paths.view.layers;
    if (wasMeantToBeLocal) {
      layers.report("local", "local\t\t\n");
    }
    Path output = paths.output();
    Found old = output == null || layers.direct(output) != null ? null : layers.find(output);
    if (old != null && (old.origin() == Origin.OTHER
        || old.origin() == Origin.WRITTEN && old.status().getModificationTime() < Layers.started)) {
      layers.delete(output);
    }
  }

  /** Wraps the client that Hadoop would have chosen. It does nothing for a job that was typed by hand. */
  public static final class Provider extends ClientProtocolProvider {
    @Override
    public ClientProtocol create(Configuration conf) throws IOException {
      return conf.get(PrivateView.BASE) == null ? null : around(conf, () -> usualClient(conf));
    }

    private static ClientProtocol usualClient(Configuration conf) throws IOException {
      for (ClientProtocolProvider provider : ServiceLoader.load(ClientProtocolProvider.class)) {
        ClientProtocol client = provider instanceof Provider ? null : provider.create(conf);
        if (client != null) {
          return client;
        }
      }
      throw new IOException("Hadoop has no framework named " + conf.get(FRAMEWORK));
    }

    @Override
    public ClientProtocol create(InetSocketAddress address, Configuration conf) throws IOException {
      return create(conf);
    }

    @Override
    public void close(ClientProtocol client) {}
  }
}
