<?xml version="1.0" encoding="UTF-8"?>
<configuration>

  <!-- All services share one network namespace. "master" is another name for localhost there. -->
  <property>
    <name>fs.defaultFS</name>
    <value>hdfs://localhost:9000</value>
  </property>

  <!-- The NameNode also answers as "master" and on port 8020. This client treats all of those as one file system. -->
  <property>
    <name>fs.hdfs.impl</name>
    <value>mrlab.LabFileSystem</value>
  </property>

  <!-- The web pages act as root, like every client, so that uploading from the browser works. -->
  <property>
    <name>hadoop.http.staticuser.user</name>
    <value>root</value>
  </property>

  <!-- Root, and the users that handouts become, may do anything in HDFS. -->
  <property>
    <name>hadoop.user.group.static.mapping.overrides</name>
    <value>root=supergroup;hadoop=supergroup;hduser=supergroup;hdfs=supergroup</value>
  </property>

  <!-- These are Hadoop's own classes. hadoop-env.sh replaces them with faster ones in the NodeManager alone. -->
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

  <!-- A larger buffer than the default 4 kB saves system calls. -->
  <property>
    <name>io.file.buffer.size</name>
    <value>65536</value>
  </property>

  <!-- The daemons start at the same time, so clients retry often. They still give up after the usual ten seconds. -->
  <property>
    <name>ipc.client.connect.retry.interval</name>
    <value>200</value>
  </property>
  <property>
    <name>ipc.client.connect.max.retries</name>
    <value>50</value>
  </property>

  <!-- Close an idle connection sooner than a daemon can restart, so that no call uses a broken connection. -->
  <property>
    <name>ipc.client.connection.maxidletime</name>
    <value>1500</value>
  </property>
</configuration>
