package mrlab.trials;

import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import mrlab.trials.Protocol.Remark;
import mrlab.trials.Shuffle.Record;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.io.serializer.SerializationFactory;
import org.apache.hadoop.io.serializer.Serializer;
import org.apache.hadoop.mapred.Counters.Counter;
import org.apache.hadoop.mapred.IFile;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapOutputCollector;
import org.apache.hadoop.mapred.MapTask;
import org.apache.hadoop.mapred.Task;
import org.apache.hadoop.mapred.TaskStatus;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.util.IndexedSortable;
import org.apache.hadoop.util.QuickSort;

/** Takes a map task's records, and sorts and combines them as one spill of Hadoop's would, or as the trial says. */
@SuppressWarnings("unchecked")
public final class MapOutput implements MapOutputCollector<Object, Object> {
  private final TaskRun task = TaskRun.current;
  private final JobRunner job = task.job;
  private final JobConf conf = task.conf;
  private final List<Record> records = new ArrayList<>();
  private final DataOutputBuffer buffer = new DataOutputBuffer();
  private Context context;
  private Class<Object> keyClass;
  private Class<Object> valueClass;
  private Serializer<Object> keySerializer;
  private Serializer<Object> valueSerializer;
  private RawComparator<?> comparator;
  private Counter recordCounter;
  private Counter byteCounter;
  // This is null unless keys are partitioned by Object.hashCode().
  private Map<Object, Integer> objectNumbers;
  private boolean flushed;

  @Override
  public void init(Context context) throws IOException {
    this.context = context;
    comparator = conf.getOutputKeyComparator();
    keyClass = (Class<Object>) conf.getMapOutputKeyClass();
    valueClass = (Class<Object>) conf.getMapOutputValueClass();
    SerializationFactory serializations = new SerializationFactory(conf);
    keySerializer = serializations.getSerializer(keyClass);
    keySerializer.open(buffer);
    valueSerializer = serializations.getSerializer(valueClass);
    valueSerializer.open(buffer);
    recordCounter = context.getReporter().getCounter(TaskCounter.MAP_OUTPUT_RECORDS);
    byteCounter = context.getReporter().getCounter(TaskCounter.MAP_OUTPUT_BYTES);
    job.locate("key", keyClass, "hashCode");
    Class<?> partitioner = conf.getClassByNameOrNull(job.summary.partitioner);
    if (partitioner != null) {
      job.locate("partitioner", partitioner, "getPartition");
    }
    // A run that leaves the combiner out still says whether Hadoop would call its methods.
    Class<?> combiner = job.summary.combiner == null ? null : conf.getClassByNameOrNull(job.summary.combiner);
    if (combiner != null) {
      Overrides.examine(combiner, job.run);
    }
    if (job.partitionsByHash() && Program.isInJars(keyClass) && !Texts.overrides(keyClass, "hashCode")) {
      objectNumbers = new IdentityHashMap<>();
      job.run.remark(keyClass.getName(), new Remark("no-hash-code", new Bytecode(keyClass).placeOf(""), Map.of()));
    }
  }

  @Override
  public synchronized void collect(Object key, Object value, int partition) throws IOException {
    int reducers = job.summary.reducers;
    if (key.getClass() != keyClass || value.getClass() != valueClass || partition < 0 || partition >= reducers) {
      task.illegalPartition = partition < 0 || partition >= reducers ? partition : null;
      refuseAsHadoopDoes(key, value, partition);
    }
    Integer hash = null;
    if (objectNumbers != null) {
      hash = identityHash(key);
      partition = hash % reducers;
    } else if (task.stage.trace != null && job.partitionsByHash() && reducers > 1) {
      hash = key.hashCode();
    }
    Record record = newRecord(task.stage, key, value, partition, hash);
    records.add(record);
    recordCounter.increment(1);
    byteCounter.increment(record.key().length + record.value().length);
    // A sum does not depend on the records' order. The factors spread each hash code over all 64 bits.
    job.summary.mapDigest += (Arrays.hashCode(record.key()) * 0x9E3779B97F4A7C15L)
        ^ (Arrays.hashCode(record.value()) * 0xC2B2AE3D27D4EB4FL);
  }

  /** The JVM may give an object any number. These are the same in every run, and differ for keys that are alike. */
  private int identityHash(Object key) throws IOException {
    if (!objectNumbers.containsKey(key)) {
      int ofBytes = Arrays.hashCode(serialized(keySerializer, key));
      objectNumbers.put(key, (ofBytes + job.objectsByBytes.merge(ofBytes, 1, Integer::sum)) & Integer.MAX_VALUE);
    }
    return objectNumbers.get(key);
  }

  private void refuseAsHadoopDoes(Object key, Object value, int partition) throws IOException {
    var hadoops = new MapTask.MapOutputBuffer<Object, Object>();
    conf.setInt("mapreduce.task.io.sort.mb", 1);
    try {
      hadoops.init(context);
    } catch (ClassNotFoundException error) {
      throw new IOException(error);
    }
    hadoops.collect(key, value, partition);
  }

  private Record newRecord(Stage writer, Object key, Object value, int partition, Integer hash) throws IOException {
    byte[] keyBytes = serialized(keySerializer, key);
    byte[] valueBytes = serialized(valueSerializer, value);
    writer.keyTest.test(key);
    writer.valueTest.test(value);
    int id = writer.trace == null ? -1 : writer.trace.shuffled(key, value, keyBytes, partition, hash);
    return new Record(keyBytes, valueBytes, partition, id);
  }

  private byte[] serialized(Serializer<Object> serializer, Object object) throws IOException {
    buffer.reset();
    serializer.serialize(object);
    return Arrays.copyOf(buffer.getData(), buffer.getLength());
  }

  @Override
  public void flush() throws IOException, InterruptedException, ClassNotFoundException {
    // Hadoop also flushes while it clears up after a failure, which leaves the task in its first phase or comes twice.
    if (flushed || task.task.getPhase() != TaskStatus.Phase.SORT) {
      return;
    }
    flushed = true;
    if (!records.isEmpty()) {
      sortAsHadoopDoes();
    }
    List<Record> sent = new ArrayList<>();
    for (int partition = 0; partition < job.summary.reducers; partition++) {
      List<Record> share = Shuffle.forReducer(records, partition);
      Shuffle.orderTies(share, comparator, job);
      sent.addAll(job.summary.combiner == null || share.isEmpty() ? share : combined(share));
    }
    job.mapOutputs.add(sent);
    job.summary.shuffled += sent.size();
    if (task.stage.trace != null) {
      sent.forEach(record -> task.stage.trace.sent.add(record.id()));
    }
  }

  /** Hadoop's sort is not stable. Its buffer holds the latest record first, which decides the order of equal keys. */
  private void sortAsHadoopDoes() {
    Collections.reverse(records);
    new QuickSort().sort(new IndexedSortable() {
      @Override
      public int compare(int one, int other) {
        int byPartition = records.get(one).partition() - records.get(other).partition();
        return byPartition != 0 ? byPartition : records.get(one).compareKey(records.get(other), comparator);
      }

      @Override
      public void swap(int one, int other) {
        Collections.swap(records, one, other);
      }
    }, 0, records.size());
  }

  private List<Record> combined(List<Record> share) throws IOException, InterruptedException, ClassNotFoundException {
    switch (job.variation.combiner) {
      case "0":
        return share;
      case "2":
        return combineOnce(combineOnce(share));
      case "partly":
        List<Record> chosen = new ArrayList<>();
        List<Record> bypassing = new ArrayList<>();
        for (List<Record> group : Shuffle.groups(share, conf.getCombinerKeyGroupingComparator())) {
          for (int index = 0; index < group.size(); index++) {
            (index % 2 == 0 ? chosen : bypassing).add(group.get(index));
          }
        }
        return Shuffle.merged(List.of(combineOnce(chosen), bypassing), comparator);
      default:
        return combineOnce(share);
    }
  }

  private List<Record> combineOnce(List<Record> input)
      throws IOException, InterruptedException, ClassNotFoundException {
    List<Record> output = new ArrayList<>();
    if (input.isEmpty()) {
      return output;
    }
    Stage stage = new Stage(task, "combiner", null, null);
    if (stage.trace != null) {
      stage.trace.gets(input, comparator, conf.getCombinerKeyGroupingComparator());
    }
    Task.TaskReporter reporter = context.getReporter();
    Counter inputs = reporter.getCounter(TaskCounter.COMBINE_INPUT_RECORDS);
    Counter outputs = reporter.getCounter(TaskCounter.COMBINE_OUTPUT_RECORDS);
    var collector = new Task.CombineOutputCollector<>(outputs, reporter, conf);
    var nowhere = new FSDataOutputStream(OutputStream.nullOutputStream(), null);
    collector.setWriter(new IFile.Writer<>(conf, nowhere, keyClass, valueClass, null, null) {
      @Override
      public void append(Object key, Object value) throws IOException {
        if (key.getClass() != keyClass || value.getClass() != valueClass) {
          super.append(key, value); // This throws Hadoop's own error.
        }
        output.add(newRecord(stage, key, value, input.get(0).partition(), null));
      }
    });
    stage.standInForUsersClass();
    Task.CombinerRunner.create(conf, task.task.getTaskID(), inputs, reporter, null)
        .combine(Shuffle.iterator(input, stage), collector);
    task.running = task.stage;
    return output;
  }

  @Override
  public void close() {}
}
