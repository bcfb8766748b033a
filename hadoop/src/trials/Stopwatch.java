package mrlab.trials;

import java.lang.management.ManagementFactory;

/** Times a thread without its waits for a core, so that a busy machine makes no sound job hang. */
final class Stopwatch {
  private final Thread thread;
  private long cpuTime;
  long elapsed;

  Stopwatch(Thread thread) {
    this.thread = thread;
    cpuTime = cpuTime();
  }

  /** Takes the nanoseconds that have passed since the last lap, and returns those of them that count. */
  long lap(long passed) {
    long worked = cpuTime() - cpuTime;
    cpuTime += worked;
    // Java calls a thread runnable while it waits for input too, so it must also have done some work.
    long counted = thread.getState() == Thread.State.RUNNABLE && worked > 0 ? worked : passed;
    elapsed += counted;
    return counted;
  }

  private long cpuTime() {
    return Math.max(ManagementFactory.getThreadMXBean().getThreadCpuTime(thread.getId()), 0);
  }
}
