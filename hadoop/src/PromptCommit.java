package mrlab;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import org.apache.log4j.spi.LoggerRepository;

/**
 * Saves a task the one-second sleep before it commits.
 *
 * <p>A task tells the ApplicationMaster that it wants to commit, and at once asks whether it may. Another thread makes
 * that decision, usually a few milliseconds too late, and the task then sleeps for a fixed second before it asks again.
 * Both sides log what they do, so a log4j appender can hold the question back until the decision is there. The answer
 * is still Hadoop's own.
 */
final class PromptCommit extends LogListener {
  private static final String QUESTION = "Commit go/no-go request from ";
  private static final String DECISION = " given a go for committing the task output.";
  private static final int PATIENCE_MILLISECONDS = 200;

  private static final Set<String> decided = ConcurrentHashMap.newKeySet();

  /** One appender for each side, because log4j lets one thread at a time into each. */
  static void install(LoggerRepository loggers) {
    loggers.getLogger("org.apache.hadoop.mapred.TaskAttemptListenerImpl").addAppender(new PromptCommit());
    loggers.getLogger("org.apache.hadoop.mapreduce.v2.app.job.impl.TaskImpl").addAppender(new PromptCommit());
  }

  @Override
  void heard(String message) {
    if (message.endsWith(DECISION)) {
      decided.add(message.substring(0, message.length() - DECISION.length()));
    } else if (message.startsWith(QUESTION)) {
      String attempt = message.substring(QUESTION.length());
      for (int waited = 0; waited < PATIENCE_MILLISECONDS && !decided.remove(attempt); waited++) {
        LockSupport.parkNanos(1_000_000);
      }
    }
  }
}
