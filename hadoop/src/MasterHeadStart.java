package mrlab;

import com.google.inject.Guice;
import java.lang.management.ManagementFactory;
import java.net.URL;
import javax.crypto.KeyGenerator;
import javax.xml.bind.JAXBContext;
import org.apache.hadoop.mapreduce.v2.app.webapp.JAXBContextResolver;
import org.apache.log4j.spi.LoggerRepository;

/** A head start for a job's ApplicationMaster. */
public final class MasterHeadStart extends HeadStart {
  @Override
  public void doConfigure(URL settings, LoggerRepository loggers) {
    super.doConfigure(settings, loggers);
    PromptCommit.install(loggers);
  }

  @Override
  void warmUp() throws Exception {
    KeyGenerator.getInstance("HmacSHA1").generateKey();
    initialize("hdfs.protocol.proto.ClientNamenodeProtocolProtos");
    ManagementFactory.getPlatformMBeanServer();
    Guice.createInjector().getInstance(HeadStart.class);
    JAXBContext.newInstance("com.sun.research.ws.wadl");
    new JAXBContextResolver();
    initialize("yarn.proto.YarnServiceProtos", "mapreduce.jobhistory.Event");
    writeXml();
  }
}
