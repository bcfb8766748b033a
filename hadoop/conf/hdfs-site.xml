<?xml version="1.0" encoding="UTF-8"?>
<configuration xmlns:xi="http://www.w3.org/2001/XInclude">

  <!-- ===== Addresses and folders ===== -->

  <!-- The daemons listen on loopback, behind the gateway. The ${lab.*} values come from libexec/ports.sh. -->
  <property>
    <name>dfs.namenode.http-address</name>
    <value>localhost:${lab.port.namenode}</value>
  </property>
  <property>
    <name>dfs.datanode.http.address</name>
    <value>localhost:${lab.port.datanode}</value>
  </property>
  <property>
    <name>dfs.datanode.address</name>
    <value>localhost:${lab.port.prefix}2${lab.worker}1</value>
  </property>
  <property>
    <name>dfs.datanode.ipc.address</name>
    <value>localhost:${lab.port.prefix}2${lab.worker}2</value>
  </property>

  <!-- The DataNodes call this second port. It serves clients too, and an address with no port leads here. -->
  <property>
    <name>dfs.namenode.servicerpc-address</name>
    <value>localhost:8020</value>
  </property>

  <!-- This name appears in links and redirects, which the host's browser must be able to follow. -->
  <property>
    <name>dfs.datanode.hostname</name>
    <value>localhost</value>
  </property>

  <!-- Each of these folders is in a named volume. -->
  <property>
    <name>dfs.namenode.name.dir</name>
    <value>file:///data/namenode/name</value>
  </property>
  <property>
    <name>dfs.datanode.data.dir</name>
    <value>file:///data/datanode/data</value>
  </property>

  <!-- With "mrlab up" and its ide option, a program on the host may write anywhere under its own user name. -->
  <property>
    <name>dfs.namenode.inode.attributes.provider.class</name>
    <value>mrlab.IdePermissions</value>
  </property>

  <!-- ===== Copies ===== -->

  <!-- One DataNode can hold only one copy. -->
  <property>
    <name>dfs.replication</name>
    <value>1</value>
  </property>

  <!-- While the lab has several workers, libexec/start links this name to several-workers.xml. -->
  <xi:include href="/var/lib/mrlab/workers.xml"><xi:fallback/></xi:include>

  <!-- This plugin makes running daemons notice that change. -->
  <property>
    <name>dfs.namenode.plugins</name>
    <value>mrlab.DefaultReplication</value>
  </property>
  <property>
    <name>dfs.datanode.plugins</name>
    <value>mrlab.DefaultReplication</value>
  </property>

  <!-- ===== Speed ===== -->

  <!-- Closing a file waits for the DataNode's report, which takes a few milliseconds. The delay doubles with each
       retry. -->
  <property>
    <name>dfs.client.block.write.locateFollowingBlock.initial.delay.ms</name>
    <value>5</value>
  </property>
  <property>
    <name>dfs.client.block.write.locateFollowingBlock.retries</name>
    <value>13</value>
  </property>

  <!-- Leave safe mode as soon as a DataNode is there. Blocks on a stopped worker must not make all of HDFS read-only.
       -->
  <property>
    <name>dfs.namenode.safemode.threshold-pct</name>
    <value>0</value>
  </property>
  <property>
    <name>dfs.namenode.safemode.min.datanodes</name>
    <value>1</value>
  </property>
  <property>
    <name>dfs.namenode.safemode.extension</name>
    <value>0</value>
  </property>

  <!-- ===== Lost and retired workers ===== -->

  <!-- A DataNode is dead after 2 rechecks and 10 heartbeats: 16 seconds, not 10 minutes. -->
  <property>
    <name>dfs.heartbeat.interval</name>
    <value>1</value>
  </property>
  <property>
    <name>dfs.namenode.heartbeat.recheck-interval</name>
    <value>3000</value>
  </property>

  <!-- Until then, readers and writers avoid a DataNode that has missed its heartbeats. -->
  <property>
    <name>dfs.namenode.stale.datanode.interval</name>
    <value>4000</value>
  </property>
  <property>
    <name>dfs.namenode.avoid.read.stale.datanode</name>
    <value>true</value>
  </property>
  <property>
    <name>dfs.namenode.avoid.write.stale.datanode</name>
    <value>true</value>
  </property>

  <!-- Copy a dead DataNode's blocks without delay and many at a time, and soon retry a copy that fails. -->
  <property>
    <name>dfs.namenode.replication.interval</name>
    <value>1</value>
  </property>
  <property>
    <name>dfs.namenode.replication.work.multiplier.per.iteration</name>
    <value>50</value>
  </property>
  <property>
    <name>dfs.namenode.replication.max-streams</name>
    <value>50</value>
  </property>
  <property>
    <name>dfs.namenode.replication.max-streams-hard-limit</name>
    <value>50</value>
  </property>
  <property>
    <name>dfs.namenode.replication.pending.timeout-sec</name>
    <value>15</value>
  </property>

  <!-- All DataNodes share one disk, so none is too busy to be chosen. -->
  <property>
    <name>dfs.namenode.replication.considerLoad</name>
    <value>false</value>
  </property>

  <!-- A writer that loses a DataNode carries on with the rest, even if there is no spare one. -->
  <property>
    <name>dfs.client.block.write.replace-datanode-on-failure.best-effort</name>
    <value>true</value>
  </property>

  <!-- "mrlab up" lists here the DataNodes whose blocks must be copied away before they stop. -->
  <property>
    <name>dfs.hosts.exclude</name>
    <value>/tmp/excluded-datanodes</value>
  </property>
  <property>
    <name>dfs.namenode.decommission.interval</name>
    <value>1</value>
  </property>

  <!-- ===== Disk ===== -->

  <!-- Hadoop 3's DataNode would refuse every block while the disk still has a gigabyte free. -->
  <property>
    <name>dfs.datanode.round-robin-volume-choosing-policy.additional-available-space</name>
    <value>0</value>
  </property>

  <!-- There is no secondary NameNode. The NameNode merges its edit log into its image when it starts, and older
       edits are not needed after that. -->
  <property>
    <name>dfs.namenode.num.extra.edits.retained</name>
    <value>0</value>
  </property>
</configuration>
