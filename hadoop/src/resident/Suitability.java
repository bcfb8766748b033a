package mrlab.resident;

import java.net.URL;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import mrlab.UberRule;
import mrlab.driver.PrivateView;
import org.apache.hadoop.conf.Configuration;

/** Decides which jobs a resident may serve: those that bring it no Java classes, and leave Hadoop's plumbing alone. */
public final class Suitability {
  /** Hadoop reads many settings of these families only once in a JVM's life, and others name classes or folders. */
  private static final String PLUMBING = "(dfs|fs|ha|hadoop|io|ipc|net|yarn|aggregate|aggregator)\\..*"
      + "|mapreduce\\.(admin|aggregate|application|framework|task\\.log)\\..*"
      + "|mapreduce\\.job\\.(classloader|counters|log4j|user\\.classpath).*";
  private static final Pattern PLUMBING_SETTING = Pattern.compile(PLUMBING);
  private static final Pattern PLUMBING_ARGUMENT = Pattern.compile(
      "(?s)(-+D=?)?\\s*(" + PLUMBING + ")|-+(libjars|conf|additionalconfspec|fs|dfs|jt|tokenCacheFile).*");
  private static final Pattern CLASS_IN_MASTER = Pattern.compile(".*((outputformat|committer).*\\.class|\\.outputformat)");
  private static final Pattern JAVA_CODE = Pattern.compile("(?i)\\.(jar|class)(,|#|$)");
  private static final List<String> SITE_FILES =
      List.of("core-site.xml", "hdfs-site.xml", "mapred-site.xml", "yarn-site.xml");

  private Suitability() {}

  /** These are the arguments of Hadoop Streaming. A first one that is no option chooses another of its programs. */
  static boolean suitsClient(List<String> arguments) {
    return !arguments.isEmpty() && arguments.get(0).startsWith("-")
        && arguments.stream().noneMatch(PLUMBING_ARGUMENT.asMatchPredicate());
  }

  /** An ApplicationMaster uses the job's output format and committer. In uber mode it also runs the tasks. */
  public static boolean suitsMaster(Configuration job) {
    for (Map.Entry<String, String> property : job) {
      String name = property.getKey();
      if (PLUMBING_SETTING.matcher(name).matches() && !isTheLabs(job, name)
          || CLASS_IN_MASTER.matcher(name).matches() && !isTheLabs(job, name) && !UberRule.isHadoops(job, name)) {
        return false;
      }
    }
    boolean tasksNeedNoJar = UberRule.isPlainStreaming(job)
        && job.get("mapreduce.job.jar", "").contains("streamjob")
        && !JAVA_CODE.matcher(job.get("tmpfiles", "") + "," + job.get("mapreduce.job.cache.files", "")).find();
    return SITE_FILES.stream().allMatch(file -> isTheLabs(job.getResource(file)))
        && job.get("mapreduce.output.fileoutputformat.outputdir", "hdfs:").startsWith("hdfs:")
        && (tasksNeedNoJar || !job.getBoolean("mapreduce.job.ubertask.enable", false));
  }

  private static boolean isTheLabs(Configuration job, String name) {
    String[] sources = job.getPropertySources(name);
    String source = sources == null ? "" : sources[sources.length - 1];
    return source.endsWith("-default.xml") || SITE_FILES.contains(source)
        || name.equals("fs.hdfs.impl") && PrivateView.class.getName().equals(job.getRaw(name));
  }

  private static boolean isTheLabs(URL file) {
    return file != null && file.getPath().startsWith("/opt/hadoop/etc/hadoop/");
  }
}
