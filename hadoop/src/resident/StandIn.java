package mrlab.resident;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.reflect.Constructor;
import java.nio.charset.Charset;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import mrlab.Fields;

/** The connection to one stand_in.py, whose place this JVM takes for the length of a job. */
final class StandIn {
  private static final Charset NATIVE = Charset.forName(System.getProperty("sun.jnu.encoding"));
  private static final FileInputStream FROM_STAND_IN = new FileInputStream(FileDescriptor.in);
  private static final FileOutputStream TO_STAND_IN = new FileOutputStream(FileDescriptor.in);
  private static final PrintStream ERRORS = System.err;
  private static final Properties START_PROPERTIES = (Properties) System.getProperties().clone();

  static {
    System.load("/opt/hadoop/lib/resident.so");
  }

  final List<String> arguments;
  private final List<String> properties;
  private final List<String> variables;
  private volatile boolean released;

  private StandIn() throws IOException {
    DataInputStream request = new DataInputStream(new BufferedInputStream(FROM_STAND_IN));
    arguments = readTexts(request);
    properties = readTexts(request);
    variables = readTexts(request);
  }

  /** Returns null if no job came in time. */
  static StandIn await(int milliseconds) throws IOException {
    return accept(milliseconds) == 0 ? null : new StandIn();
  }

  /** Takes on the stand-in's folder, variables and system properties, and tells it that the job is taken. */
  void impersonate() throws IOException, ReflectiveOperationException {
    System.setProperties((Properties) START_PROPERTIES.clone());
    properties.forEach(property -> System.setProperty(nameOf(property), valueOf(property)));

    // Java keeps three copies of the name of its folder.
    String folder = Files.readSymbolicLink(Path.of("/proc/self/cwd")).toString();
    System.setProperty("user.dir", folder);
    Fields.set(Fields.get(File.class, "fs"), "userDir", folder);
    Fields.set(FileSystems.getDefault(), "defaultDirectory", folder.getBytes(NATIVE));

    Map<String, String> environment = writableEnvironment();
    environment.clear();
    variables.forEach(variable -> environment.put(nameOf(variable), valueOf(variable)));
    // A task's counters of time and memory measure this process.
    String pid = String.valueOf(ProcessHandle.current().pid());
    environment.replace("JVM_PID", pid);

    reply(pid);
  }

  /** Tells the stand-in to start an ordinary JVM. */
  void decline() {
    leaveWith("unsuitable");
  }

  /** Ends the job, and has the stand-in exit with this status. */
  void release(int status) {
    leaveWith(String.valueOf(status));
  }

  /** Tells the stand-in that this JVM will end with the job, as an ordinary one does. */
  void retire() {
    reply("retiring");
  }

  /** Waits until the stand-in has gone. If it was killed in mid-job, this JVM and the job's scripts end with it. */
  void awaitExit() {
    try {
      FROM_STAND_IN.read();
    } catch (IOException reset) {
      // The stand-in has gone with a reply unread.
    }
    if (!released) {
      leave();
      Runtime.getRuntime().halt(1);
    }
  }

  private void leaveWith(String message) {
    flush();
    leave();
    // What a closed pipe would not take is still in the buffers, and must not go to the next job.
    flush();
    System.setErr(ERRORS);
    released = true;
    reply(message);
  }

  private static void flush() {
    System.out.flush();
    ERRORS.flush();
  }

  private static void reply(String message) {
    try {
      TO_STAND_IN.write((message + "\n").getBytes(NATIVE));
    } catch (IOException gone) {
      // awaitExit finds that too.
    }
  }

  /** Returns the map behind System.getenv, in the wrapper that ProcessBuilder puts around its own copy. */
  @SuppressWarnings("unchecked")
  private static Map<String, String> writableEnvironment() throws ReflectiveOperationException {
    Object variables = Fields.get(Class.forName("java.lang.ProcessEnvironment"), "theEnvironment");
    Constructor<?> wrapper = new ProcessBuilder().environment().getClass().getDeclaredConstructor(Map.class);
    wrapper.setAccessible(true);
    return (Map<String, String>) wrapper.newInstance(variables);
  }

  private static List<String> readTexts(DataInputStream request) throws IOException {
    List<String> texts = new ArrayList<>();
    for (int left = request.readInt(); left > 0; left--) {
      texts.add(new String(request.readNBytes(request.readInt()), NATIVE));
    }
    return texts;
  }

  private static String nameOf(String setting) {
    return setting.substring(0, setting.indexOf('='));
  }

  private static String valueOf(String setting) {
    return setting.substring(setting.indexOf('=') + 1);
  }

  private static native int accept(int milliseconds);

  private static native void leave();
}
