package mrlab.trials;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import mrlab.trials.Protocol.Remark;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.util.ReflectionUtils;

/** Tests that a user's Writable reads back what it wrote, on the keys or the values of one task. */
final class RoundTrip {
  private static final int MOST_TESTED = 5000;

  private final Configuration conf;
  private final DriverRun run;
  // Hadoop reads all of a task's records into one object.
  private Writable reused;
  private int tested;

  RoundTrip(Configuration conf, DriverRun run) {
    this.conf = conf;
    this.run = run;
  }

  void test(Object object) {
    if (!(object instanceof Writable written) || !Program.isInJars(object.getClass()) || ++tested > MOST_TESTED) {
      return;
    }
    byte[] bytes;
    Writable fresh;
    try {
      bytes = bytesOf(written);
      fresh = ReflectionUtils.newInstance(written.getClass(), conf);
      reused = reused != null ? reused : ReflectionUtils.newInstance(written.getClass(), conf);
    } catch (IOException | RuntimeException error) {
      // Hadoop is about to meet the same fault, and to say what it is.
      tested = MOST_TESTED;
      return;
    }
    if (agrees(written, bytes, fresh, "differs")) {
      agrees(written, bytes, reused, "stale");
    }
  }

  private static byte[] bytesOf(Writable writable) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    writable.write(new DataOutputStream(bytes));
    return bytes.toByteArray();
  }

  private boolean agrees(Writable written, byte[] bytes, Writable target, String problemIfNot) {
    DataInputBuffer in = new DataInputBuffer();
    in.reset(bytes, bytes.length);
    String problem = null;
    String read;
    try {
      target.readFields(in);
      read = Texts.state(target);
      if (in.available() > 0) {
        problem = "unread";
      } else if (!Arrays.equals(bytes, bytesOf(target)) && !read.equals(Texts.state(written))) {
        // The bytes alone may differ by the order of a HashMap, and the fields alone by what is only a cache.
        problem = problemIfNot;
      }
    } catch (IOException | RuntimeException | OutOfMemoryError error) {
      problem = "fails";
      read = error.getClass().getSimpleName();
    }
    if (problem != null) {
      tested = MOST_TESTED;
      Class<?> owner = Internals.method(written.getClass(), "readFields", 1).getDeclaringClass();
      Bytecode code = new Bytecode(Program.isInJars(owner) ? owner : written.getClass());
      Remark remark = new Remark("round-trip", code.placeOf("readFields"), Map.of(
          "problem", problem,
          "written", Texts.shortened(Texts.state(written)),
          "read", Texts.shortened(read),
          "bytes_written", Integer.toString(bytes.length),
          "bytes_read", Integer.toString(in.getPosition())));
      remark.otherPlace = code.placeOf("write");
      run.remark(written.getClass().getName(), remark);
    }
    return problem == null;
  }
}
