package mrlab.trials;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;

/** What would be a JVM of its own on a cluster: the driver, or one task. */
final class Actor {
  private static final int MOST_PRINTED = 1 << 16;

  static volatile Actor current;

  // The name is "driver", "mapper" or "reducer". Jobs are numbered from 1, and the driver has 0.
  final String name;
  final int job;
  final ClassLoader loader;

  private final ByteArrayOutputStream printed = new ByteArrayOutputStream() {
    @Override
    public synchronized void write(byte[] bytes, int offset, int length) {
      super.write(bytes, offset, length);
      if (count > 2 * MOST_PRINTED) {
        System.arraycopy(buf, count - MOST_PRINTED, buf, 0, MOST_PRINTED);
        count = MOST_PRINTED;
      }
    }
  };
  private final PrintStream console = new PrintStream(printed, false, StandardCharsets.UTF_8);

  Actor(String name, int job, ClassLoader loader) {
    this.name = name;
    this.job = job;
    this.loader = loader;
  }

  /** Makes the current thread use this actor's classes and console. */
  void enter() {
    current = this;
    Thread.currentThread().setContextClassLoader(loader);
    System.setOut(console);
    System.setErr(console);
  }

  /** Returns the end of what it wrote to standard output and standard error. */
  String printed() {
    return printed.toString(StandardCharsets.UTF_8);
  }
}
