<?xml version="1.0" encoding="UTF-8"?>
<!-- hdfs-site.xml and mapred-site.xml include these settings while the lab has more than one worker. -->
<configuration>

  <!-- With two copies of each block, files and jobs survive the loss of a worker. -->
  <property>
    <name>dfs.replication</name>
    <value>2</value>
  </property>

  <!-- People add workers to watch tasks spread over them, so only a very small job runs in uber mode. -->
  <property>
    <name>mapreduce.job.ubertask.maxbytes</name>
    <value>1048576</value>
  </property>
</configuration>
