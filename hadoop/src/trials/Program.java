package mrlab.trials;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.CodeSigner;
import java.security.CodeSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import mrlab.driver.PrivateView;
import mrlab.trials.Protocol.Place;
import mrlab.trials.Protocol.Request;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.util.ApplicationClassLoader;
import org.apache.hadoop.util.RunJar;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** The user's jars. The driver and each task load them anew, so that none sees another's static fields. */
final class Program implements Closeable {
  static final Path UPLOADS = TaskFolder.beside("uploads");
  private static final Path SETTINGS = TaskFolder.beside("settings/mrlab-trial.xml");
  private static final Map<String, byte[]> WATCHED_CLASSES = new ConcurrentHashMap<>();

  static {
    // These classes add Hadoop's default settings. The driver's come last, so that they win.
    new JobConf(false);
    new YarnConfiguration(new HdfsConfiguration(false));
    Configuration.addDefaultResource(SETTINGS.getFileName().toString());
  }

  private final List<URL> jar = new ArrayList<>();
  private final List<URL> libraries = new ArrayList<>();
  private final List<Loader> loaders = new ArrayList<>();
  private final String ownPackages;
  // This is null unless the program's classes come before Hadoop's. It then has the exceptions.
  private final List<String> sharedClasses;
  private final Loader driverLoader;

  Program(Request request) throws IOException {
    Files.createDirectories(UPLOADS);
    for (Map.Entry<String, byte[]> upload : request.uploads.entrySet()) {
      Files.write(UPLOADS.resolve(upload.getKey()), upload.getValue()).toFile().setReadOnly();
    }
    for (String name : request.classPath) {
      if (jar.isEmpty()) {
        addJobJar(UPLOADS.resolve(name));
      } else {
        libraries.add(UPLOADS.resolve(name).toUri().toURL());
      }
    }
    TaskFolder.fillForDriver(request.localFiles);
    writeSettings(request.settings);
    // A jar may hold its libraries too. The user's own classes share the first two parts of the main class's package.
    ownPackages = request.main.replaceFirst("[^.]*$", "").replaceFirst("^([^.]+\\.[^.]+\\.).*", "$1");
    String shared = request.settings.get(MRJobConfig.MAPREDUCE_JOB_CLASSLOADER_SYSTEM_CLASSES);
    sharedClasses = shared == null ? null : List.of((shared + ",mrlab.").split(","));
    driverLoader = newLoader(List.of(SETTINGS.getParent().toUri().toURL()), true);
  }

  /** Hadoop also looks for classes in the folders classes/ and lib/ inside a job's jar. */
  private void addJobJar(Path file) throws IOException {
    Path unpacked = Path.of(file + ".unpacked");
    if (!Files.exists(unpacked)) {
      Files.createDirectories(unpacked.resolve("lib"));
      RunJar.unJar(file.toFile(), unpacked.toFile(), Pattern.compile("(classes|lib)/.*"));
    }
    jar.add(file.toUri().toURL());
    jar.add(unpacked.resolve("classes").toUri().toURL());
    try (Stream<Path> inner = Files.list(unpacked.resolve("lib"))) {
      for (Path each : inner.sorted().toList()) {
        jar.add(each.toUri().toURL());
      }
    }
  }

  private static void writeSettings(Map<String, String> settings) throws IOException {
    Configuration conf = new Configuration(false);
    conf.set("fs." + MemoryFileSystem.ADDRESS.getScheme() + ".impl", MemoryFileSystem.class.getName());
    settings.forEach((name, value) -> conf.set(name, value, "mrlab"));
    Files.createDirectories(SETTINGS.getParent());
    try (var out = Files.newOutputStream(SETTINGS)) {
      conf.writeXml(out);
    }
  }

  ClassLoader driverLoader() {
    return driverLoader;
  }

  /** A job whose driver has named no jar gets only the libraries, as on a cluster. */
  ClassLoader taskLoader(boolean withJar) {
    return newLoader(List.of(), withJar);
  }

  private Loader newLoader(List<URL> first, boolean withJar) {
    Stream<URL> urls = Stream.of(first, withJar ? jar : List.<URL>of(), libraries).flatMap(List::stream);
    Loader loader = new Loader(urls.toArray(URL[]::new));
    PrivateView.replaceHdfsFor(loader);
    loaders.add(loader);
    return loader;
  }

  /** True for a class of the user's program, and false for one of its libraries, of Hadoop or of Java. */
  static boolean isOwn(Class<?> type) {
    return type.getClassLoader() instanceof Loader loader && loader.isOwn(type.getName());
  }

  /** True for a class of the user's program or of its libraries. */
  static boolean isInJars(Class<?> type) {
    return type.getClassLoader() instanceof Loader;
  }

  static InputStream openClassFile(Class<?> typeInJars) throws IOException {
    return ((Loader) typeInJars.getClassLoader()).classFile(typeInJars.getName()).openStream();
  }

  /** Returns the line of the user's own code that is running, or null if there is none. */
  static Place currentPlace() {
    return StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE).walk(frames -> frames
        .filter(frame -> isOwn(frame.getDeclaringClass()) && !frame.getMethodName().startsWith("access$"))
        .map(frame -> new Place(frame.getClassName(), frame.getFileName(), frame.getLineNumber()))
        .findFirst()
        .orElse(null));
  }

  @Override
  public void close() throws IOException {
    for (Loader loader : loaders) {
      loader.close();
    }
  }

  private final class Loader extends URLClassLoader {
    Loader(URL[] urls) {
      super(urls, Program.class.getClassLoader());
    }

    boolean isOwn(String className) {
      return ownPackages.isEmpty() ? !className.contains(".") : className.startsWith(ownPackages);
    }

    @Override
    protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
      Class<?> loaded = findLoadedClass(name);
      if (loaded != null) {
        return loaded;
      }
      boolean comesFirst = sharedClasses != null && !ApplicationClassLoader.isSystemClass(name, sharedClasses);
      return comesFirst && classFile(name) != null ? findClass(name) : super.loadClass(name, resolve);
    }

    private URL classFile(String name) {
      return findResource(name.replace('.', '/') + ".class");
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
      URL file = isOwn(name) ? classFile(name) : null;
      byte[] code = file == null ? null : WATCHED_CLASSES.computeIfAbsent(file.toString(), key -> watched(file));
      if (code == null) {
        return super.findClass(name);
      }
      String jarFile = file.getFile().replaceFirst("!/.*", "");
      URL source = Stream.of(getURLs()).filter(url -> url.toString().equals(jarFile)).findFirst().orElse(null);
      return defineClass(name, code, 0, code.length, new CodeSource(source, (CodeSigner[]) null));
    }

    /** Returns null for a class file that cannot be read, so that the JVM says what is wrong with it. */
    private byte[] watched(URL file) {
      try (InputStream in = file.openStream()) {
        return Bytecode.watched(in.readAllBytes(), this::isOwn);
      } catch (IOException | RuntimeException unreadable) {
        return null;
      }
    }
  }
}
