<?xml version="1.0" encoding="UTF-8"?>
<!-- hdfs-site.xml includes these settings while the lab has more than one worker. -->
<configuration>

  <!-- With two copies of each block, files and jobs survive the loss of a worker. -->
  <property>
    <name>dfs.replication</name>
    <value>2</value>
  </property>
</configuration>
