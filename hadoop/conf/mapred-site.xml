<?xml version="1.0" encoding="UTF-8"?>
<configuration xmlns:xi="http://www.w3.org/2001/XInclude">

  <!-- Nothing here changes a job's output: splits, sort buffers and task heaps are Hadoop's own. -->
  <property>
    <name>mapreduce.framework.name</name>
    <value>yarn</value>
  </property>

  <!-- ===== Addresses ===== -->

  <!-- The ${lab.*} values come from libexec/ports.sh. -->
  <property>
    <name>mapreduce.jobhistory.address</name>
    <value>localhost:10020</value>
  </property>
  <property>
    <name>mapreduce.jobhistory.admin.address</name>
    <value>localhost:10033</value>
  </property>
  <property>
    <name>mapreduce.jobhistory.webapp.address</name>
    <value>localhost:${lab.port.historyserver}</value>
  </property>
  <property>
    <name>mapreduce.shuffle.port</name>
    <value>91${lab.worker}3</value>
  </property>

  <!-- ===== JVMs ===== -->

  <!-- The flags are in hadoop-env.sh. YARN puts the task's folder first on the class path; the class-data archive
       needs it moved to the end. -->
  <property>
    <name>mapreduce.application.classpath</name>
    <value>$HADOOP_CONF_DIR</value>
  </property>
  <property>
    <name>yarn.app.mapreduce.am.admin-command-opts</name>
    <value>$HADOOP_MASTER_OPTS $HADOOP_PORT_OPTS -cp ${CLASSPATH#$PWD:}:$PWD</value>
  </property>
  <property>
    <name>mapreduce.admin.map.child.java.opts</name>
    <value>$HADOOP_TASK_OPTS -cp ${CLASSPATH#$PWD:}:$PWD</value>
  </property>
  <property>
    <name>mapreduce.admin.reduce.child.java.opts</name>
    <value>${mapreduce.admin.map.child.java.opts}</value>
  </property>

  <!-- As large as a task's container, since a small job's tasks run inside it. -->
  <property>
    <name>yarn.app.mapreduce.am.resource.mb</name>
    <value>1024</value>
  </property>

  <!-- Eden holds one map task's sort buffer of 100 MB and its garbage, so each task reuses the memory of the one
       before. A collection in mid-task would copy the buffer. With more room, the first
       buffer lands on top of the start's garbage, with the same effect. -->
  <property>
    <name>yarn.app.mapreduce.am.command-opts</name>
    <value>-Xms200m -Xmn154m -XX:SurvivorRatio=9 -Xmx512m</value>
  </property>

  <!-- ===== Speed ===== -->

  <!-- Uber mode: a small job's tasks run one by one in the ApplicationMaster, which saves starting a JVM for each.
       src/LabClient.java sets lab.uber to true for streaming jobs that have no Java classes of their own. -->
  <property>
    <name>mapreduce.job.ubertask.enable</name>
    <value>${lab.uber}</value>
  </property>
  <property>
    <name>lab.uber</name>
    <value>false</value>
  </property>
  <property>
    <name>mapreduce.job.ubertask.maxreduces</name>
    <value>16</value>
  </property>

  <!-- Up to 8 MiB, a Python job loses less by running its tasks in turn than by starting their JVMs.
       several-workers.xml lowers the limit. -->
  <property>
    <name>mapreduce.job.ubertask.maxbytes</name>
    <value>8388608</value>
  </property>
  <xi:include href="/var/lib/mrlab/workers.xml"><xi:fallback/></xi:include>

  <!-- Every container has Hadoop Streaming on its class path, so a job need not pack, upload and unpack a copy. -->
  <property>
    <name>stream.shipped.hadoopstreaming</name>
    <value>/opt/hadoop/lib/empty.jar</value>
  </property>

  <!-- How soon the ApplicationMaster asks for containers, and the client sees progress. -->
  <property>
    <name>yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms</name>
    <value>50</value>
  </property>
  <property>
    <name>mapreduce.client.progressmonitor.pollinterval</name>
    <value>50</value>
  </property>
  <property>
    <name>mapreduce.client.completion.pollinterval</name>
    <value>50</value>
  </property>
  <property>
    <name>mapreduce.task.progress-report.interval</name>
    <value>1000</value>
  </property>

  <!-- A reducer that starts before the maps end only takes CPU from them, and polls for their output once a second.
       -->
  <property>
    <name>mapreduce.job.reduce.slowstart.completedmaps</name>
    <value>1.0</value>
  </property>

  <!-- hadoop-env.sh sets lab.sorter for the tasks' JVMs alone, since a user's program may run on Hadoop's own jars. -->
  <property>
    <name>map.sort.class</name>
    <value>${lab.sorter}</value>
  </property>
  <property>
    <name>lab.sorter</name>
    <value>org.apache.hadoop.util.QuickSort</value>
  </property>

  <!-- The history file is quicker to write than as JSON. -->
  <property>
    <name>mapreduce.jobhistory.jhist.format</name>
    <value>binary</value>
  </property>

  <!-- A second copy of a slow task would run on the same machine. -->
  <property>
    <name>mapreduce.map.speculative</name>
    <value>false</value>
  </property>
  <property>
    <name>mapreduce.reduce.speculative</name>
    <value>false</value>
  </property>

  <!-- ===== Faults ===== -->

  <!-- Notice a task that has passed mapreduce.task.timeout within a second, not within 30. -->
  <property>
    <name>mapreduce.task.timeout.check-interval-ms</name>
    <value>1000</value>
  </property>

  <!-- Nodes are avoided by host name, and all of them are localhost. -->
  <property>
    <name>yarn.app.mapreduce.am.job.node-blacklisting.enable</name>
    <value>false</value>
  </property>
</configuration>
