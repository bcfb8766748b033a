# shellcheck shell=bash disable=SC2034  # read by the hadoop, hdfs, yarn and mapred commands
# JVM flags. Jobs inherit the exported ones from the NodeManager; mapred-site.xml names them.

# The class-data archive fits only a class path that starts with this jar.
HADOOP_BASE_CLASSPATH=$HADOOP_HOME/share/hadoop/classpath.jar:$HADOOP_CONF_DIR:$HADOOP_HOME/share/hadoop/hdfs

flags=(
  # Load classes from the archive, at its own address so that all JVMs share one copy in memory.
  "-XX:SharedArchiveFile=$HADOOP_HOME/classes.jsa" -XX:+UnlockDiagnosticVMOptions -XX:ArchiveRelocationMode=0
  # Java 17 crashes on some old classes in a read-only archive (JDK-8302795). Naming any flight recorder option
  # maps it copy-on-write, and records nothing.
  -XX:FlightRecorderOptions=stackdepth=64
  # The JVM's own warnings would end up among results, or be taken for errors by mrjob.
  -Xlog:disable -XX:-PrintWarnings
  # Classes built on libraries as old as Hadoop's cannot be verified ahead, and would be again in every JVM.
  -XX:-BytecodeVerificationRemote
  # These heaps are small: the serial collector needs no threads and the least memory.
  -XX:+UseSerialGC
  # Hadoop takes a dozen locks for each record, nearly always from the same thread.
  -XX:+UseBiasedLocking
  # No statistics file in /tmp, and no thread to update it.
  -XX:-UsePerfData
  # Without its native library Hadoop runs chmod, ls and bash all the time. vfork starts them without a helper.
  -Djdk.lang.Process.launchMechanism=vfork
  # Guice and JAXB define classes by reflection, which Java 17 forbids by default.
  --add-opens=java.base/java.lang=ALL-UNNAMED
  "-Djava.util.logging.config.file=$HADOOP_CONF_DIR/logging.properties"
  # JAXB would generate a class for each field of each REST reply.
  -Dcom.sun.xml.bind.v2.bytecode.ClassTailor.noOptimize=true
  # Growing the space for classes would stop for a full collection each time.
  -XX:MetaspaceSize=96m
  -Djava.net.preferIPv4Stack=true
)

# Each map task clears a sort buffer of 100 MB, which is several times faster in large pages.
export HADOOP_TASK_OPTS="${flags[*]} -XX:+UseTransparentHugePages"
# src/TaskLogs.java keeps the end of a failed script's standard error.
HADOOP_TASK_OPTS+=" -Dlog4j.configuratorClass=mrlab.TaskLogs"
# src/PrefixSort.java sorts a large map output sooner, and into the same order.
HADOOP_TASK_OPTS+=" -Dlab.sorter=mrlab.PrefixSort"

# Most code runs only a few times: compile late, and never with the optimising compiler.
quick="-XX:TieredStopAtLevel=1 -XX:CompileThresholdScaling=3"

# src/PromptCommit.java says how it saves each job a second.
export HADOOP_MASTER_OPTS="${flags[*]} $quick -Dlog4j.configuratorClass=mrlab.MasterLogs"

# Java 8's locale data loads faster. Tasks keep the default, because it could change what they print.
quick="${flags[*]} $quick -Djava.locale.providers=COMPAT"
# In a virtual machine the first touch of memory is slow, so a command reuses a small young generation.
HADOOP_COMMAND_OPTS="$quick -Xms64m -Xmn16m -Xmx1000m"
HADOOP_JAR_OPTS=-Dlog4j.configuratorClass=mrlab.HeadStart
# A daemon's heap starts small and grows on demand. One that runs out of memory exits, and Docker restarts it.
HADOOP_DAEMON_OPTS="$quick -Xms24m -Xmn8m -Xmx512m -XX:+ExitOnOutOfMemoryError"
# src/LocalFiles.java says why.
YARN_NODEMANAGER_OPTS="-Dlab.local.filesystem=mrlab.LocalFiles\$AsFileSystem"
YARN_NODEMANAGER_OPTS+=" -Dlab.local.filecontext=mrlab.LocalFiles\$AsFileContext"

# glibc would otherwise keep a pool of memory for each of a JVM's threads.
export MALLOC_ARENA_MAX=1
