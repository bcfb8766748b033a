package mrlab.trials;

import java.io.IOException;
import java.security.PrivilegedAction;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import mrlab.trials.Protocol.JobRun;
import mrlab.trials.Protocol.Variation;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.JobContextImpl;
import org.apache.hadoop.mapred.MapTask;
import org.apache.hadoop.mapred.ReduceTask;
import org.apache.hadoop.mapred.TaskAttemptID;
import org.apache.hadoop.mapred.TaskID;
import org.apache.hadoop.mapreduce.Counter;
import org.apache.hadoop.mapreduce.CounterGroup;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.mapreduce.JobCounter;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.OutputCommitter;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.lib.partition.HashPartitioner;
import org.apache.hadoop.mapreduce.split.JobSplit.TaskSplitMetaInfo;
import org.apache.hadoop.mapreduce.task.TaskAttemptContextImpl;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.util.ReflectionUtils;
import org.apache.hadoop.util.StringUtils;

/** Does an ApplicationMaster's work for one submitted job: it runs the tasks, and commits their output. */
final class JobRunner {
  final DriverRun run;
  final JobConf conf;
  final JobRun summary = new JobRun();
  final Variation variation;
  final int number;
  // This is null unless the request asks for the records.
  Trace trace;
  // This holds what each map task has sent to the reducers.
  final List<List<Shuffle.Record>> mapOutputs = new ArrayList<>();
  // For a key class with no hashCode(), this counts the objects that have held the same bytes.
  final Map<Integer, Integer> objectsByBytes = new HashMap<>();

  private final JobID id;
  private final Path folder;
  private final Counters counters = new Counters();

  JobRunner(DriverRun run, JobID id, Path folder) throws IOException {
    if (run.hasEnded()) {
      throw new DriverRun.Ended();
    }
    this.run = run;
    this.id = id;
    this.folder = folder;
    conf = new JobConf(false);
    conf.setClassLoader(run.driver.loader);
    conf.addResource(MemoryFileSystem.read(new Path(folder, MRJobConfig.JOB_CONF_FILE)));
    describe();
    run.reply.jobs.add(summary);
    number = run.reply.jobs.size();
    variation = run.request.kind == 0 || run.request.kind == summary.kind ? run.request.varied : run.request.usual;
    if (variation.reducers != null && !summary.fixedReducers && conf.getNumReduceTasks() > 0) {
      conf.setNumReduceTasks(variation.reducers);
    }
    String inPlaceOfOne = run.request.settings.get("mrlab.overrule.one.reducer");
    if (inPlaceOfOne != null && conf.getNumReduceTasks() == 1) {
      conf.setNumReduceTasks(Integer.parseInt(inPlaceOfOne));
    }
    summary.reducers = conf.getNumReduceTasks();
    trace = run.request.traced || run.request.sampling != null ? new Trace() : null;
    summary.trace = run.request.traced ? new FullTrace(trace) : null;
    conf.set(MRConfig.LOCAL_DIR, TaskFolder.beside("local").toString());
    conf.setInt(MRJobConfig.APPLICATION_ATTEMPT_ID, 1);
    conf.set(MRJobConfig.MAP_OUTPUT_COLLECTOR_CLASS_ATTR, MapOutput.class.getName());
    conf.set(MRConfig.SHUFFLE_CONSUMER_PLUGIN, Shuffle.class.getName());
  }

  /** Takes the classes by their names, since a class that is missing must fail in a task, as it does on a cluster. */
  private void describe() {
    boolean newApi = conf.getUseNewMapper();
    String library = "org.apache.hadoop.mapred.lib.";
    summary.name = conf.getJobName();
    summary.mappers = new ArrayList<>();
    for (String entry : conf.getStringCollection("mapreduce.input.multipleinputs.dir.mappers")) {
      summary.mappers.add(entry.substring(entry.lastIndexOf(';') + 1));
    }
    if (summary.mappers.isEmpty()) {
      summary.mappers.add(Stage.className(conf, "mapper"));
    }
    for (String entry : conf.getStringCollection("mapreduce.input.multipleinputs.dir.formats")) {
      summary.inputs.add(entry.substring(0, entry.lastIndexOf(';')));
    }
    for (String entry : StringUtils.split(conf.get(FileInputFormat.INPUT_DIR, ""))) {
      summary.inputs.add(StringUtils.unEscapeString(entry));
    }
    summary.output = conf.get(FileOutputFormat.OUTDIR);
    summary.combiner = Stage.className(conf, "combiner");
    summary.reducer = Stage.className(conf, "reducer");
    summary.partitioner = newApi
        ? conf.get(MRJobConfig.PARTITIONER_CLASS_ATTR, HashPartitioner.class.getName())
        : conf.get("mapred.partitioner.class", library + "HashPartitioner");
    summary.sortComparator = conf.get(MRJobConfig.KEY_COMPARATOR);
    summary.groupingComparator = conf.get(MRJobConfig.GROUP_COMPARATOR_CLASS);
    summary.keyClass = conf.get(MRJobConfig.MAP_OUTPUT_KEY_CLASS,
        conf.get(MRJobConfig.OUTPUT_KEY_CLASS, "org.apache.hadoop.io.LongWritable"));
    summary.valueClass = conf.get(MRJobConfig.MAP_OUTPUT_VALUE_CLASS,
        conf.get(MRJobConfig.OUTPUT_VALUE_CLASS, "org.apache.hadoop.io.Text"));
    // Hadoop notes where each setting came from, and has spelt this word in two ways.
    summary.fixedReducers = Arrays.stream(conf.getPropertySources(MRJobConfig.NUM_REDUCES))
        .anyMatch(source -> source.matches("programm?atically"));

    List<String> classes = new ArrayList<>(summary.mappers);
    classes.add(summary.reducer);
    if (!run.kindsOfJob.contains(classes)) {
      run.kindsOfJob.add(classes);
    }
    summary.kind = run.kindsOfJob.indexOf(classes) + 1;
  }

  Counters run() throws Exception {
    run.staticFields.settle(run.driver);
    // The driver may have closed its own connection to HDFS, and a task may close any that it is given.
    Exception failure = asNewProcess(() -> {
      try {
        runTasks();
        return null;
      } catch (Exception error) {
        return error;
      }
    });
    if (failure != null) {
      throw failure;
    }
    summary.counters = asMap(counters);
    return counters;
  }

  private void runTasks() throws Exception {
    Splits splits = new Splits(conf, variation);
    TaskSplitMetaInfo[] saved = splits.save(folder);
    summary.cuttable = splits.cuttable;
    summary.mapTasks = saved.length;
    var context = new JobContextImpl(conf, id);
    OutputCommitter committer = conf.getOutputCommitter();
    if (summary.reducers > 0 ? conf.getUseNewReducer() : conf.getUseNewMapper()) {
      var format = ReflectionUtils.newInstance(context.getOutputFormatClass(), conf);
      committer = format.getOutputCommitter(new TaskAttemptContextImpl(conf, attempt(TaskType.MAP, 0)));
    }
    committer.setupJob(context);
    TaskFolder.fillForTasks(conf);

    String jobFile = new Path(folder, MRJobConfig.JOB_CONF_FILE).toString();
    for (int task = 0; task < saved.length; task++) {
      MapTask map = new MapTask(jobFile, attempt(TaskType.MAP, task), task, saved[task].getSplitIndex(), 1);
      counters.incrAllCounters(new TaskRun(this, map, splits.splits.get(task)).run());
    }
    for (int task = 0; task < summary.reducers; task++) {
      ReduceTask reduce = new ReduceTask(jobFile, attempt(TaskType.REDUCE, task), task, saved.length, 1);
      counters.incrAllCounters(new TaskRun(this, reduce, null).run());
    }
    counters.findCounter(JobCounter.TOTAL_LAUNCHED_MAPS).increment(saved.length);
    counters.findCounter(JobCounter.TOTAL_LAUNCHED_REDUCES).increment(summary.reducers);

    TaskFolder.giveBackToDriver();
    committer.commitJob(context);
    if (run.request.sampling != null) {
      summary.sample = new TraceSampler(this).sample();
      trace = null;
    }
    folder.getFileSystem(conf).delete(folder, true);
  }

  private TaskAttemptID attempt(TaskType type, int task) {
    return new TaskAttemptID(new TaskID(org.apache.hadoop.mapred.JobID.downgrade(id), type, task), 0);
  }

  /** Notes where one of the job's parts lies in the user's code, so that a finding can point there. */
  void locate(String part, Class<?> type, String method) {
    if (Program.isOwn(type)) {
      summary.places.computeIfAbsent(part, key -> new Bytecode(type).placeOf(method));
    }
  }

  boolean partitionsByHash() {
    return summary.partitioner.matches("org\\.apache\\.hadoop\\..*\\.HashPartitioner");
  }

  /** Hadoop keeps one connection to a file system for each user, so a new user stands for a new process. */
  static <T> T asNewProcess(PrivilegedAction<T> work) {
    return UserGroupInformation.createRemoteUser("root").doAs(work);
  }

  /** Names groups and counters as Hadoop's client prints them. */
  static Map<String, Map<String, Long>> asMap(Counters counters) {
    Map<String, Map<String, Long>> groups = new LinkedHashMap<>();
    for (CounterGroup group : counters) {
      // These count for the whole JVM, which has run other jobs too.
      if (group.getName().endsWith(".FileSystemCounter")) {
        continue;
      }
      for (Counter counter : group) {
        groups.computeIfAbsent(group.getDisplayName().strip(), name -> new LinkedHashMap<>())
            .put(counter.getDisplayName().strip(), counter.getValue());
      }
    }
    return groups;
  }
}
