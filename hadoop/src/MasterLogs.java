package mrlab;

import java.net.URL;
import org.apache.log4j.PropertyConfigurator;
import org.apache.log4j.helpers.LogLog;
import org.apache.log4j.spi.LoggerRepository;

/** Gets the lab's listeners into an ApplicationMaster, as log4j's configurator. */
public final class MasterLogs extends PropertyConfigurator {
  static {
    TaskLogs.finishAtExit();
    // log4j complains of every message that comes after it has shut down, and a script's log is no place for that.
    LogLog.setQuietMode(true);
  }

  @Override
  public void doConfigure(URL settings, LoggerRepository loggers) {
    super.doConfigure(settings, loggers);
    PromptCommit.install(loggers);
    UberFailures.install(loggers);
  }
}
