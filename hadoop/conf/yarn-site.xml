<?xml version="1.0" encoding="UTF-8"?>
<configuration>

  <!-- ===== Addresses ===== -->

  <!-- Loopback only: the gateway is the one way in. The ${lab.*} values come from libexec/ports.sh. -->
  <property>
    <name>yarn.resourcemanager.hostname</name>
    <value>localhost</value>
  </property>
  <property>
    <name>yarn.resourcemanager.webapp.address</name>
    <value>localhost:${lab.port.resourcemanager}</value>
  </property>
  <property>
    <name>yarn.nodemanager.hostname</name>
    <value>localhost</value>
  </property>
  <property>
    <name>yarn.nodemanager.webapp.address</name>
    <value>localhost:${lab.port.nodemanager}</value>
  </property>

  <!-- Fixed ports, so that a restarted NodeManager replaces its earlier self. -->
  <property>
    <name>yarn.nodemanager.address</name>
    <value>localhost:91${lab.worker}1</value>
  </property>
  <property>
    <name>yarn.nodemanager.localizer.address</name>
    <value>localhost:91${lab.worker}2</value>
  </property>

  <!-- Submitting through the web port is how coin miners take over open clusters. -->
  <property>
    <name>yarn.webapp.enable-rest-app-submissions</name>
    <value>false</value>
  </property>

  <!-- Serves map output to reducers. -->
  <property>
    <name>yarn.nodemanager.aux-services</name>
    <value>mapreduce_shuffle</value>
  </property>

  <!-- Containers get all of the NodeManager's variables, whose names libexec/launch lists. Hadoop 3 passes on no others.
       -->
  <property>
    <name>yarn.nodemanager.env-whitelist</name>
    <value>${lab.environment}</value>
  </property>

  <!-- ===== Capacity ===== -->

  <!-- Memory is a limit, not what a container uses. Six cores mean at most six containers, which fit a 4 GB machine.
       -->
  <property>
    <name>yarn.nodemanager.resource.memory-mb</name>
    <value>8192</value>
  </property>
  <property>
    <name>yarn.nodemanager.resource.cpu-vcores</name>
    <value>6</value>
  </property>

  <!-- The largest task still fits beside four ApplicationMasters, so waiting jobs cannot block each other. -->
  <property>
    <name>yarn.scheduler.maximum-allocation-mb</name>
    <value>4096</value>
  </property>
  <property>
    <name>yarn.scheduler.maximum-allocation-vcores</name>
    <value>2</value>
  </property>

  <!-- A task that asks for less than a gigabyte is held to what it asked for. -->
  <property>
    <name>yarn.scheduler.minimum-allocation-mb</name>
    <value>128</value>
  </property>

  <!-- A JVM reserves far more address space than it uses. Real memory is still checked. -->
  <property>
    <name>yarn.nodemanager.vmem-check-enabled</name>
    <value>false</value>
  </property>

  <!-- Hadoop 3 would leave that check to cgroups, which a container of the lab cannot use, and so never make it. -->
  <property>
    <name>yarn.nodemanager.resource.memory.enforced</name>
    <value>false</value>
  </property>

  <!-- A laptop's disk is often over 90% full with gigabytes to spare. Go by what is free, and notice soon when it
       changes. -->
  <property>
    <name>yarn.nodemanager.disk-health-checker.max-disk-utilization-per-disk-percentage</name>
    <value>100</value>
  </property>
  <property>
    <name>yarn.nodemanager.disk-health-checker.min-free-space-per-disk-mb</name>
    <value>200</value>
  </property>
  <property>
    <name>yarn.nodemanager.disk-health-checker.interval-ms</name>
    <value>5000</value>
  </property>

  <!-- Each run ships new files, so the cache of old ones need not grow to 10 GB. -->
  <property>
    <name>yarn.nodemanager.localizer.cache.target-size-mb</name>
    <value>256</value>
  </property>
  <property>
    <name>yarn.nodemanager.localizer.cache.cleanup.interval-ms</name>
    <value>60000</value>
  </property>

  <!-- The history server keeps the older ones. -->
  <property>
    <name>yarn.resourcemanager.max-completed-applications</name>
    <value>100</value>
  </property>

  <!-- ===== Speed ===== -->

  <!-- Lists all of Hadoop's jars. The class-data archive needs it first. -->
  <property>
    <name>yarn.application.classpath</name>
    <value>$HADOOP_HOME/share/hadoop/classpath.jar</value>
  </property>

  <!-- Hadoop 3 would copy each container's launch script to its logs, and list its folder there. -->
  <property>
    <name>yarn.nodemanager.log-container-debug-info.enabled</name>
    <value>false</value>
  </property>

  <!-- Containers are handed out on a node's heartbeat. -->
  <property>
    <name>yarn.resourcemanager.nodemanagers.heartbeat-interval-ms</name>
    <value>100</value>
  </property>

  <!-- How soon a client sees that its job was accepted. -->
  <property>
    <name>yarn.client.application-client-protocol.poll-interval-ms</name>
    <value>20</value>
  </property>

  <!-- A handful of clients do not need 50 threads for each port. -->
  <property>
    <name>yarn.resourcemanager.client.thread-count</name>
    <value>4</value>
  </property>
  <property>
    <name>yarn.resourcemanager.scheduler.client.thread-count</name>
    <value>4</value>
  </property>
  <property>
    <name>yarn.resourcemanager.resource-tracker.client.thread-count</name>
    <value>4</value>
  </property>
  <property>
    <name>yarn.nodemanager.container-manager.thread-count</name>
    <value>4</value>
  </property>

  <!-- ===== Faults ===== -->

  <!-- Find a restarted ResourceManager in a second, not in 30, and give up after a minute, not after 15. -->
  <property>
    <name>yarn.resourcemanager.connect.retry-interval.ms</name>
    <value>1000</value>
  </property>
  <property>
    <name>yarn.resourcemanager.connect.max-wait.ms</name>
    <value>60000</value>
  </property>

  <!-- A silent NodeManager is lost after 15 to 20 seconds, not 10 minutes, and its tasks run elsewhere. -->
  <property>
    <name>yarn.nm.liveness-monitor.expiry-interval-ms</name>
    <value>15000</value>
  </property>
  <property>
    <name>yarn.client.nodemanager-connect.max-wait-ms</name>
    <value>10000</value>
  </property>
  <property>
    <name>yarn.client.nodemanager-connect.retry-interval-ms</name>
    <value>1000</value>
  </property>

  <!-- Measure each container's memory every second, not every three: a runaway task gains a gigabyte in that time. -->
  <property>
    <name>yarn.nodemanager.container-monitor.interval-ms</name>
    <value>1000</value>
  </property>

  <!-- Counts a resident ApplicationMaster as part of the container that it works for. -->
  <property>
    <name>yarn.nodemanager.container-monitor.process-tree.class</name>
    <value>mrlab.resident.ContainerMemory</value>
  </property>

  <!-- The time between SIGTERM and SIGKILL, in which a task that is stopped can say where it was. -->
  <property>
    <name>yarn.nodemanager.sleep-delay-before-sigkill.ms</name>
    <value>2000</value>
  </property>

  <!-- Nodes are avoided by host name, and all of them are localhost. -->
  <property>
    <name>yarn.resourcemanager.am-scheduling.node-blacklisting-enabled</name>
    <value>false</value>
  </property>

  <!-- ===== Task logs ===== -->

  <!-- The history server and "yarn logs" read them from HDFS, where they stay for a week. -->
  <property>
    <name>yarn.log-aggregation-enable</name>
    <value>true</value>
  </property>
  <property>
    <name>yarn.log-aggregation.retain-seconds</name>
    <value>604800</value>
  </property>
  <property>
    <name>yarn.log-aggregation.retain-check-interval-seconds</name>
    <value>3600</value>
  </property>
  <property>
    <name>yarn.log.server.url</name>
    <value>http://localhost:${lab.port.historyserver}/jobhistory/logs</value>
  </property>

  <!-- mrjob reads a failed task's log from the shell, whose user is not the NodeManager's. -->
  <property>
    <name>yarn.nodemanager.default-container-executor.log-dirs.permissions</name>
    <value>755</value>
  </property>

  <!-- mrjob and mrlab read a failed task's plain files, so those outlive the job by two minutes. -->
  <property>
    <name>yarn.nodemanager.delete.debug-delay-sec</name>
    <value>120</value>
  </property>
</configuration>
