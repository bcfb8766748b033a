<?xml version="1.0" encoding="UTF-8"?>
<configuration>
  <property>
    <name>yarn.resourcemanager.hostname</name>
    <value>localhost</value>
  </property>
  <property>
    <name>yarn.resourcemanager.webapp.address</name>
    <value>localhost:${lab.port.resourcemanager}</value>
  </property>
  <property>
    <name>yarn.nodemanager.webapp.address</name>
    <value>localhost:${lab.port.nodemanager}</value>
  </property>
  <property>
    <name>yarn.nodemanager.address</name>
    <value>localhost:91${lab.worker}1</value>
  </property>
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

  <!-- All daemons start at once here. A NodeManager that came too early would wait so long that it is taken for lost. -->
  <property>
    <name>yarn.resourcemanager.connect.retry-interval.ms</name>
    <value>1000</value>
  </property>

  <!-- Java 17 reserves more address space than this check allows. -->
  <property>
    <name>yarn.nodemanager.vmem-check-enabled</name>
    <value>false</value>
  </property>

  <!-- So that it runs on a well-filled disk. -->
  <property>
    <name>yarn.nodemanager.disk-health-checker.max-disk-utilization-per-disk-percentage</name>
    <value>100</value>
  </property>
</configuration>
