# The same jars, services and ports with Hadoop's default settings and JVM flags. From the top of the checkout:
#   docker compose -f docker-compose.yml -f bench/stock/compose.yml up --wait
x-stock: &stock
  environment:
    HADOOP_CONF_DIR: /stock
    HADOOP_OPTS: -Dlog4j.configuration=file:/opt/hadoop/etc/hadoop/log4j.properties
  volumes:
    - ./bench/stock/conf:/stock:ro

services:
  namenode: *stock
  datanode: *stock
  resourcemanager: *stock
  nodemanager: *stock
  historyserver: *stock
  submitter: *stock
  client: *stock
