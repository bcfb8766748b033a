package mrlab;

import org.apache.log4j.AppenderSkeleton;
import org.apache.log4j.spi.LoggingEvent;

/** Hears the messages of one of Hadoop's loggers, on the thread that logs them. */
abstract class LogListener extends AppenderSkeleton {
  abstract void heard(String message);

  @Override
  protected void append(LoggingEvent event) {
    heard(String.valueOf(event.getMessage()));
  }

  @Override
  public boolean requiresLayout() {
    return false;
  }

  @Override
  public void close() {}
}
