# shellcheck shell=bash disable=SC2034  # read by the hadoop, hdfs, yarn and mapred commands
# What Apache's scripts pass, and the one flag that Java 17 needs.
HADOOP_COMMAND_OPTS=-Xmx512m
HADOOP_DAEMON_OPTS="-Xmx1000m --add-opens=java.base/java.lang=ALL-UNNAMED"
export MALLOC_ARENA_MAX=4
