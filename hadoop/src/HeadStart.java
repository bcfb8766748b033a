package mrlab;

import java.io.StringWriter;
import java.net.URL;
import javax.crypto.KeyGenerator;
import javax.security.sasl.Sasl;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.transform.TransformerFactory;
import javax.xml.transform.dom.DOMSource;
import javax.xml.transform.stream.StreamResult;
import org.apache.log4j.PropertyConfigurator;
import org.apache.log4j.spi.LoggerRepository;
import org.w3c.dom.Document;

/**
 * Starts libraries on a second core, before a Java driver's one main thread comes to need them.
 *
 * <p>A small job spends most of its time on first uses of libraries. Setting up log4j is the first thing that Hadoop
 * does and has a hook, so this poses as log4j's configurator. Nothing here may log, or depend on the job.
 */
public final class HeadStart extends PropertyConfigurator {
  @Override
  public void doConfigure(URL settings, LoggerRepository loggers) {
    Thread thread = new Thread("head start") {
      @Override
      public void run() {
        try {
          warmUp();
        } catch (Exception | LinkageError ignored) {
          // The main thread will meet the same error, if it matters.
        }
      }
    };
    thread.setDaemon(true);
    thread.start();
    super.doConfigure(settings, loggers);
  }

  /** What submitting a job needs, in the order that it does. */
  private static void warmUp() throws Exception {
    Class.forName("org.apache.hadoop.hdfs.protocol.proto.ClientNamenodeProtocolProtos");
    Class.forName("org.apache.hadoop.yarn.proto.YarnServiceProtos");
    KeyGenerator.getInstance("HmacSHA1").generateKey();
    writeXml();
    Sasl.getSaslClientFactories();
  }

  private static void writeXml() throws Exception {
    Document document = DocumentBuilderFactory.newInstance().newDocumentBuilder().newDocument();
    document.appendChild(document.createElement("configuration")).setTextContent("text");
    StreamResult result = new StreamResult(new StringWriter());
    TransformerFactory.newInstance().newTransformer().transform(new DOMSource(document), result);
  }
}
