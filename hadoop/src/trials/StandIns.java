package mrlab.trials;

import java.io.IOException;
import java.util.Iterator;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.OutputCollector;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.lib.map.WrappedMapper;
import org.apache.hadoop.mapreduce.lib.reduce.WrappedReducer;

/** Each of these stands between Hadoop and a user's class, for the mapreduce interface or the older mapred one. */
final class StandIns {
  private StandIns() {}

  static final class NewMapper extends Mapper<Object, Object, Object, Object> {
    private final Stage stage = TaskRun.current.running;
    private final Mapper<Object, Object, Object, Object> mapper = stage.newUsersObject();

    @Override
    public void run(Context hadoops) throws IOException, InterruptedException {
      mapper.run(new WrappedMapper<Object, Object, Object, Object>().new Context(hadoops) {
        @Override
        public boolean nextKeyValue() throws IOException, InterruptedException {
          boolean more = super.nextKeyValue();
          if (more) {
            stage.read(super.getCurrentKey(), super.getCurrentValue());
          } else {
            stage.inputEnded();
          }
          return more;
        }

        @Override
        public Object getCurrentKey() throws IOException, InterruptedException {
          return stage.handOver(super.getCurrentKey());
        }

        @Override
        public Object getCurrentValue() throws IOException, InterruptedException {
          return stage.handOver(super.getCurrentValue());
        }

        @Override
        public void write(Object key, Object value) throws IOException, InterruptedException {
          super.write(key, value);
          stage.wrote(key, value);
        }
      });
    }
  }

  static final class NewReducer extends Reducer<Object, Object, Object, Object> {
    private final Stage stage = TaskRun.current.running;
    private final Reducer<Object, Object, Object, Object> reducer = stage.newUsersObject();

    @Override
    public void run(Context hadoops) throws IOException, InterruptedException {
      reducer.run(new WrappedReducer<Object, Object, Object, Object>().new Context(hadoops) {
        private Object groupsKey;
        private Iterator<Object> values;

        @Override
        public boolean nextKey() throws IOException, InterruptedException {
          boolean more = super.nextKey();
          if (more) {
            stage.nextCall();
            Object key = super.getCurrentKey();
            groupsKey = stage.handOver(key);
            // Hadoop moves the key on with each value, which a secondary sort relies on, so a copy must follow it.
            values = stage.values(super.getValues().iterator(), () -> stage.overwrite(groupsKey, key));
          } else {
            stage.inputEnded();
          }
          return more;
        }

        @Override
        public Object getCurrentKey() throws IOException, InterruptedException {
          return stage.copies() && groupsKey != null ? groupsKey : super.getCurrentKey();
        }

        @Override
        public Iterable<Object> getValues() throws IOException, InterruptedException {
          return values != null ? () -> values : super.getValues();
        }

        @Override
        public void write(Object key, Object value) throws IOException, InterruptedException {
          super.write(key, value);
          stage.wrote(key, value);
        }
      });
    }
  }

  private abstract static class Old<T extends java.io.Closeable> {
    final Stage stage = TaskRun.current.running;
    T users;

    public void configure(JobConf conf) {
      users = stage.newUsersObject();
    }

    public void close() throws IOException {
      stage.inputEnded();
      users.close();
    }

    OutputCollector<Object, Object> reporting(OutputCollector<Object, Object> output) {
      return (key, value) -> {
        output.collect(key, value);
        stage.wrote(key, value);
      };
    }
  }

  static final class OldMapper extends Old<org.apache.hadoop.mapred.Mapper<Object, Object, Object, Object>>
      implements org.apache.hadoop.mapred.Mapper<Object, Object, Object, Object> {
    @Override
    public void map(Object key, Object value, OutputCollector<Object, Object> output, Reporter reporter)
        throws IOException {
      stage.read(key, value);
      users.map(stage.handOver(key), stage.handOver(value), reporting(output), reporter);
    }
  }

  static final class OldReducer extends Old<org.apache.hadoop.mapred.Reducer<Object, Object, Object, Object>>
      implements org.apache.hadoop.mapred.Reducer<Object, Object, Object, Object> {
    @Override
    public void reduce(Object key, Iterator<Object> values, OutputCollector<Object, Object> output, Reporter reporter)
        throws IOException {
      stage.nextCall();
      users.reduce(stage.handOver(key), stage.values(values, () -> {}), reporting(output), reporter);
    }
  }
}
