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

  <!-- Daemons start side by side. Retry soon, for the usual ten seconds in all. -->
  <property>
    <name>ipc.client.connect.retry.interval</name>
    <value>200</value>
  </property>
  <property>
    <name>ipc.client.connect.max.retries</name>
    <value>50</value>
  </property>
</configuration>
