package mrlab.trials;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import mrlab.driver.PrivateView;
import mrlab.trials.Protocol.Remark;
import mrlab.trials.Protocol.Reply;
import mrlab.trials.Protocol.Request;
import mrlab.trials.Protocol.Stop;
import org.apache.hadoop.fs.FileSystem;

/** One run of a user's main(), on a new HDFS and with new classes. Its jobs run one task at a time. */
final class DriverRun {
  static final ThreadGroup THREADS = new ThreadGroup("user");
  // A driver that goes on submitting jobs hangs once it has taken this many times the limit for one task.
  private static final int PATIENCE = 20;
  private static final long TICK = TimeUnit.MILLISECONDS.toNanos(100);

  static volatile DriverRun current;

  final Request request;
  final Reply reply = new Reply();
  final StaticFields staticFields = new StaticFields();
  final SecondLoops secondLoops = new SecondLoops();
  final List<List<String>> kindsOfJob = new ArrayList<>();
  final Program program;
  final Actor driver;

  private final Map<String, Remark> remarks = new LinkedHashMap<>();
  private final CountDownLatch ended = new CountDownLatch(1);
  private volatile TaskRun task;
  private volatile Stopwatch sinceLastEvent;

  /** Is thrown through the user's code once the run's outcome is known. */
  static final class Ended extends Error {}

  DriverRun(Request request) throws IOException {
    this.request = request;
    program = new Program(request);
    driver = new Actor("driver", 0, program.driverLoader());
    PrivateView.reset();
    MemoryFileSystem.reset(request.hdfs);
    Arithmetic.nudge = request.nudge;
    current = this;
  }

  Reply complete() throws Exception {
    Thread thread = new Thread(THREADS, this::runMain, "main");
    sinceLastEvent = new Stopwatch(thread);
    thread.start();
    long total = 0;
    long limit = (long) (request.seconds * 1e9);
    while (!ended.await(TICK, TimeUnit.NANOSECONDS)) {
      Stopwatch watch = sinceLastEvent;
      total += watch.lap(TICK);
      if (watch.elapsed > limit || total > PATIENCE * limit) {
        Stop stop = task != null ? task.stopped() : driverStop(stackOf(thread));
        stop.hangs = true;
        reply.last = true;
        end(stop);
      }
    }
    // The user's code may catch Ended and go on. No other run could be trusted beside it.
    thread.join(reply.last ? 1 : Math.max(limit / 1_000_000, 1));
    reply.last |= thread.isAlive();
    reply.printed = driver.printed();
    if (!reply.last) {
      staticFields.settle(driver);
      FileSystem.closeAll();
      reply.parts = Results.read(request, program.driverLoader());
      program.close();
    }
    reply.remarks = new ArrayList<>(remarks.values());
    reply.remarks.addAll(staticFields.remarks());
    reply.remarks.addAll(secondLoops.remarks());
    return reply;
  }

  private void runMain() {
    driver.enter();
    try {
      Method main = Class.forName(request.main, true, driver.loader).getMethod("main", String[].class);
      main.setAccessible(true);
      main.invoke(null, (Object) request.arguments.toArray(new String[0]));
      end(null);
    } catch (Throwable error) {
      Throwable thrown = error instanceof InvocationTargetException ? error.getCause() : error;
      Stop stop = driverStop("Exception in thread \"main\" " + stackTrace(thrown));
      stop.exitCode = 1;
      end(stop);
    }
  }

  /** Tells the watch on the time limit that a task has started, or with null that it has ended. */
  void taskChanged(TaskRun task, Thread working) {
    this.task = task;
    sinceLastEvent = new Stopwatch(working);
  }

  Ended exit(int status) {
    if (task == null && status == 0) {
      return end(null);
    }
    Stop stop = task != null ? task.stopped() : driverStop("");
    stop.exitCode = status;
    return end(stop);
  }

  /** Only the first outcome counts, since the user's code may go on failing as it unwinds. */
  synchronized Ended end(Stop stop) {
    if (!hasEnded()) {
      reply.stop = stop;
      // A lack of memory may have left any of Hadoop's classes broken.
      reply.last |= stop != null && stop.stackTrace != null && stop.stackTrace.contains("OutOfMemoryError");
      ended.countDown();
    }
    return new Ended();
  }

  boolean hasEnded() {
    return ended.getCount() == 0;
  }

  /** Keeps the first remark of its kind about each subject. */
  void remark(String subject, Remark remark) {
    remarks.putIfAbsent(remark.kind + " " + subject, remark);
  }

  private Stop driverStop(String stackTrace) {
    Stop stop = new Stop();
    stop.stackTrace = stackTrace;
    stop.printed = driver.printed();
    return stop;
  }

  private static String stackOf(Thread thread) {
    Throwable sample = new Throwable("The driver was here.");
    sample.setStackTrace(thread.getStackTrace());
    return stackTrace(sample);
  }

  static String stackTrace(Throwable error) {
    StringWriter text = new StringWriter();
    error.printStackTrace(new PrintWriter(text));
    return text.toString();
  }
}
