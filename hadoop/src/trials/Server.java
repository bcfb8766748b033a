package mrlab.trials;

import com.google.gson.FieldNamingPolicy;
import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.TypeAdapter;
import com.google.gson.stream.JsonReader;
import com.google.gson.stream.JsonWriter;
import java.io.BufferedReader;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStreamWriter;
import java.io.PrintStream;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.security.Permission;
import java.util.Base64;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import mrlab.trials.Protocol.Reply;
import mrlab.trials.Protocol.Request;
import org.apache.log4j.Level;
import org.apache.log4j.LogManager;

/**
 * Runs a user's driver again and again for `mrlab check` and `mrlab explain`, in a container of its own.
 *
 * <p>Each line of standard input is a request, and gets a line of standard output in reply. Hadoop's own classes submit
 * each job and run its tasks. Only HDFS and the shuffle are replaced, by simple ones in memory that can be varied.
 */
public final class Server {
  private static final Gson JSON = new GsonBuilder()
      .setFieldNamingPolicy(FieldNamingPolicy.LOWER_CASE_WITH_UNDERSCORES)
      .registerTypeAdapter(byte[].class, new AsBase64().nullSafe())
      .disableHtmlEscaping()
      .create();

  private Server() {}

  public static void main(String[] args) {
    PrintStream errors = System.err;
    try {
      serve();
    } catch (Throwable error) {
      error.printStackTrace(errors);
    }
    Runtime.getRuntime().halt(0);
  }

  @SuppressWarnings("removal")
  private static void serve() throws Exception {
    Writer replies = new BufferedWriter(new OutputStreamWriter(System.out, StandardCharsets.UTF_8));
    BlockingQueue<String> requests = readInBackground(System.in);
    System.setIn(InputStream.nullInputStream());
    LogManager.getLoggerRepository().setThreshold(Level.OFF);
    System.setSecurityManager(new ExitTrap());
    Client.install();
    // This loads Hadoop's classes while mrlab compiles, and keeps that time out of the user's time limit.
    Reply reply = new DriverRun(WarmUp.request()).complete();
    if (reply.stop != null) {
      throw new IllegalStateException(reply.stop.stackTrace);
    }
    do {
      reply = new DriverRun(JSON.fromJson(requests.take(), Request.class)).complete();
      JSON.toJson(reply, replies);
      replies.write('\n');
      replies.flush();
    } while (!reply.last);
  }

  /** The input ends when mrlab does, however that happens. The JVM then ends at once, even in the middle of a run. */
  private static BlockingQueue<String> readInBackground(InputStream input) {
    BlockingQueue<String> lines = new LinkedBlockingQueue<>();
    new Thread(() -> {
      try {
        new BufferedReader(new InputStreamReader(input, StandardCharsets.UTF_8)).lines().forEach(lines::add);
      } finally {
        Runtime.getRuntime().halt(0);
      }
    }).start();
    return lines;
  }

  /** Makes System.exit() end the user's run, and not this JVM. */
  @SuppressWarnings("removal")
  private static final class ExitTrap extends SecurityManager {
    @Override
    public void checkExit(int status) {
      if (Thread.currentThread().getThreadGroup() == DriverRun.THREADS) {
        throw DriverRun.current.exit(status);
      }
    }

    @Override
    public void checkPermission(Permission permission) {}

    @Override
    public void checkPermission(Permission permission, Object context) {}
  }

  private static final class AsBase64 extends TypeAdapter<byte[]> {
    @Override
    public void write(JsonWriter out, byte[] bytes) throws IOException {
      out.value(Base64.getEncoder().encodeToString(bytes));
    }

    @Override
    public byte[] read(JsonReader in) throws IOException {
      return Base64.getDecoder().decode(in.nextString());
    }
  }
}
