<?xml version="1.0" encoding="UTF-8"?>
<configuration>

  <!-- There is one queue, with all of the capacity. -->
  <property>
    <name>yarn.scheduler.capacity.root.queues</name>
    <value>default</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.default.capacity</name>
    <value>100</value>
  </property>

  <!-- Count cores as well as memory. -->
  <property>
    <name>yarn.scheduler.capacity.resource-calculator</name>
    <value>org.apache.hadoop.yarn.util.resource.DominantResourceCalculator</value>
  </property>

  <!-- Four of a node's six containers may be ApplicationMasters. A finished one lingers for five seconds, and must
       not hold up the next job. -->
  <property>
    <name>yarn.scheduler.capacity.maximum-am-resource-percent</name>
    <value>0.67</value>
  </property>

  <!-- All nodes are on one machine, so there is no point in waiting for a node closer to the data. -->
  <property>
    <name>yarn.scheduler.capacity.node-locality-delay</name>
    <value>0</value>
  </property>

  <!-- Assigning one container for each heartbeat spreads a job's tasks over the workers. -->
  <property>
    <name>yarn.scheduler.capacity.per-node-heartbeat.multiple-assignments-enabled</name>
    <value>false</value>
  </property>
</configuration>
