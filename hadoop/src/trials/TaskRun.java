package mrlab.trials;

import mrlab.TaskHook;
import mrlab.trials.Protocol.Stop;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.Task;
import org.apache.hadoop.mapred.TaskStatus;
import org.apache.hadoop.mapred.TaskUmbilicalProtocol;
import org.apache.hadoop.mapreduce.Counters;

/** Runs one of Hadoop's MapTasks or ReduceTasks, with classes of its own. If it fails, the driver's run ends. */
final class TaskRun {
  // Hadoop makes the shuffle's classes by reflection, so they find their task here.
  static volatile TaskRun current;

  final JobRunner job;
  final Task task;
  final JobConf conf;
  // This is the mapper or the reducer. While a map task combines, `running` is its combiner.
  final Stage stage;
  volatile Stage running;
  Integer illegalPartition;

  private final Actor actor;
  private Counters counters = new Counters();
  private volatile TaskHook hook;

  TaskRun(JobRunner job, Task task, Object split) throws Exception {
    this.job = job;
    this.task = task;
    DriverRun run = job.run;
    String role = task.isMapTask() ? "mapper" : "reducer";
    ClassLoader loader = job.variation.oneJvm ? run.driver.loader : run.program.taskLoader(job.conf.getJar() != null);
    actor = new Actor(role, job.number, loader);
    conf = new JobConf(job.conf);
    conf.setClassLoader(loader);
    stage = task.isMapTask()
        ? new Stage(this, role, Splits.partOfFile(split), Splits.mapperOf(split))
        : new Stage(this, role, null, null);
    running = stage;
    if (stage.trace != null && task.isMapTask()) {
      stage.trace.split = new TracedSplit(split, conf);
    }
  }

  /** The task has a thread of its own, so that no line of the driver appears in its stack traces. */
  Counters run() throws InterruptedException {
    DriverRun run = job.run;
    current = this;
    Thread thread = new Thread(DriverRun.THREADS, () -> {
      actor.enter();
      Stop failure = JobRunner.asNewProcess(this::attempt);
      run.staticFields.settle(actor);
      if (failure != null) {
        run.end(failure);
      }
    }, "main");
    run.taskChanged(this, thread);
    thread.start();
    thread.join();
    run.taskChanged(null, Thread.currentThread());
    run.driver.enter();
    if (run.hasEnded()) {
      throw new DriverRun.Ended();
    }
    if (stage.trace != null) {
      stage.trace.ended = System.nanoTime();
      stage.trace.printed = actor.printed();
    }
    if (stage.heap != null) {
      counters.findCounter("mrlab memory", "job " + job.number + " reducer " + task.getPartition())
          .setValue(stage.heap.growth);
    }
    return counters;
  }

  private Stop attempt() {
    try {
      task.localizeConfiguration(conf);
      task.setConf(conf);
      hook = TaskHook.watch(task, conf);
      stage.standInForUsersClass();
      task.run(conf, Internals.implement(TaskUmbilicalProtocol.class, (proxy, method, arguments) -> {
        Object last = arguments == null ? null : arguments[arguments.length - 1];
        if (last instanceof TaskStatus status && status.getCounters() != null) {
          counters = new Counters(status.getCounters());
        }
        return approval(method.getReturnType());
      }));
      return null;
    } catch (Throwable error) {
      // The records may be what has filled the memory, and the report needs some.
      job.mapOutputs.clear();
      Stop stop = describe();
      stop.stackTrace = DriverRun.stackTrace(error);
      stop.hookOutput = hook == null || job.run.hasEnded() ? "" : hook.failed(error);
      return stop;
    }
  }

  /** Returns the answer with which an ApplicationMaster lets a task go on. Hadoop 3 has a class for some of those. */
  private static Object approval(Class<?> type) throws Exception {
    if (!type.getSimpleName().equals("AMFeedback")) {
      return type == boolean.class ? Boolean.TRUE : null;
    }
    Object feedback = type.getConstructor().newInstance();
    Internals.call(feedback, "setTaskFound", true);
    return feedback;
  }

  /** Describes a task that hangs or exits, while its thread is still in the user's code. */
  Stop stopped() {
    Stop stop = describe();
    stop.hookOutput = hook == null ? "" : hook.stopped();
    return stop;
  }

  private Stop describe() {
    Stop stop = new Stop();
    stop.phase = task.isMapTask() ? "map" : "reduce";
    stop.task = task.getPartition();
    stop.role = running.role;
    stop.idle = stage.idle;
    stop.illegalPartition = illegalPartition;
    stop.printed = actor.printed();
    return stop;
  }
}
