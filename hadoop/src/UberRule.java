package mrlab;

import java.net.URL;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;

/**
 * Decides which jobs may run in uber mode.
 *
 * <p>In uber mode all tasks share one JVM. A user's Java classes would share their static fields there, and a wrong
 * program could give the right answer. A script gets a new process in each task, so it cannot tell the difference.
 */
public final class UberRule {
  private UberRule() {}

  /** True for a streaming job whose tasks load none but Hadoop's own classes. */
  public static boolean isPlainStreaming(Configuration conf) {
    if (conf.get("stream.map.input.writer.class") == null || conf.get("tmpjars") != null) {
      return false;
    }
    for (Map.Entry<String, String> property : conf) {
      String name = property.getKey();
      boolean namesClass = name.endsWith(".class") || name.endsWith(".codec");
      if (namesClass && isSetByJob(conf, name) && !isHadoops(conf, name)) {
        return false;
      }
    }
    return true;
  }

  private static boolean isSetByJob(Configuration conf, String name) {
    String[] sources = conf.getPropertySources(name);
    return sources == null || !sources[sources.length - 1].endsWith("-default.xml");
  }

  /** Goes by where the class that a setting names lies, because tutorials put their own into Hadoop's packages. */
  public static boolean isHadoops(Configuration conf, String setting) {
    URL found = conf.getResource(conf.getTrimmed(setting).replace('.', '/') + ".class");
    return found != null && found.getPath().contains("/share/hadoop/");
  }
}
