<?xml version="1.0" encoding="UTF-8"?>
<configuration>

  <!-- All services share one network namespace. "master" is another name for localhost there. -->
  <property>
    <name>fs.defaultFS</name>
    <value>hdfs://localhost:8020</value>
  </property>

  <!-- The web pages act as root, like every client, so that uploading from the browser works. -->
  <property>
    <name>hadoop.http.staticuser.user</name>
    <value>root</value>
  </property>

  <!-- Saves running "id" to find root's groups. -->
  <property>
    <name>hadoop.user.group.static.mapping.overrides</name>
    <value>root=supergroup</value>
  </property>

  <!-- Hadoop's own classes, except in the NodeManager: hadoop-env.sh gives it quicker ones. -->
  <property>
    <name>fs.file.impl</name>
    <value>${lab.local.filesystem}</value>
  </property>
  <property>
    <name>lab.local.filesystem</name>
    <value>org.apache.hadoop.fs.LocalFileSystem</value>
  </property>
  <property>
    <name>fs.AbstractFileSystem.file.impl</name>
    <value>${lab.local.filecontext}</value>
  </property>
  <property>
    <name>lab.local.filecontext</name>
    <value>org.apache.hadoop.fs.local.LocalFs</value>
  </property>

  <!-- Fewer system calls for each file than with 4 kB. -->
  <property>
    <name>io.file.buffer.size</name>
    <value>65536</value>
  </property>

  <!-- Daemons start side by side. Retry soon, for the usual ten seconds in all. -->
  <property>
    <name>ipc.client.connect.retry.interval</name>
    <value>200</value>
  </property>
  <property>
    <name>ipc.client.connect.max.retries</name>
    <value>50</value>
  </property>

  <!-- Drop an idle connection sooner than any daemon can restart, so that no call goes down a dead one. -->
  <property>
    <name>ipc.client.connection.maxidletime</name>
    <value>1500</value>
  </property>
</configuration>
