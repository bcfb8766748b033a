# shellcheck shell=bash disable=SC2034  # sourced by the scripts beside it
# Every port that depends on MRLAB_PORT_PREFIX or on the worker's number. docker-compose.yml publishes the web ones.

# shellcheck source=hadoop/versions/2.env
source "$HADOOP_HOME/libexec/version.env"

worker=${MRLAB_WORKER:-1}
yarn_prefix=${MRLAB_PORT_PREFIX:-8}
hdfs_prefix=${MRLAB_PORT_PREFIX:-$MRLAB_HDFS_THOUSANDS}

resourcemanager_port=${yarn_prefix}088
namenode_port=$hdfs_prefix$MRLAB_NAMENODE_PAGE
historyserver_port=${MRLAB_PORT_PREFIX:-19}888
nodemanager_ports=("$yarn_prefix"04{2..5})
datanode_ports=("$hdfs_prefix$MRLAB_FIRST_DATANODE_PAGE")
datanode_ports+=($((datanode_ports[0] + 1)) $((datanode_ports[0] + 2)) $((datanode_ports[0] + 3)))
# Each worker has one port for blocks, and the next one for calls.
own_prefix=${MRLAB_PORT_PREFIX:-9}
datanode_own_ports=("$own_prefix"2{1..4}{1,2})
web_ports=("$resourcemanager_port" "$namenode_port" "$historyserver_port" "${nodemanager_ports[@]}" "${datanode_ports[@]}")
nodemanager_port=${nodemanager_ports[worker - 1]}
datanode_port=${datanode_ports[worker - 1]}

# Hadoop 2 expands system properties in its XML files, but not environment variables.
export HADOOP_PORT_OPTS="-Dlab.worker=$worker -Dlab.port.resourcemanager=$resourcemanager_port \
-Dlab.port.namenode=$namenode_port -Dlab.port.historyserver=$historyserver_port \
-Dlab.port.nodemanager=$nodemanager_port -Dlab.port.datanode=$datanode_port -Dlab.port.prefix=$own_prefix"
