# shellcheck shell=bash disable=SC2034  # sourced by the scripts beside it
# Every port that depends on MRLAB_PORT_PREFIX or on the worker's number. docker-compose.yml publishes the web ones.

worker=${MRLAB_WORKER:-1}
yarn_prefix=${MRLAB_PORT_PREFIX:-8}
hdfs_prefix=${MRLAB_PORT_PREFIX:-50}

resourcemanager_port=${yarn_prefix}088
namenode_port=${hdfs_prefix}070
historyserver_port=${MRLAB_PORT_PREFIX:-19}888
nodemanager_ports=("$yarn_prefix"04{2..5})
datanode_ports=("$hdfs_prefix"07{5..8})
web_ports=("$resourcemanager_port" "$namenode_port" "$historyserver_port" "${nodemanager_ports[@]}" "${datanode_ports[@]}")
nodemanager_port=${nodemanager_ports[worker - 1]}
datanode_port=${datanode_ports[worker - 1]}

# Hadoop 2 expands system properties in its XML files, but not environment variables.
export HADOOP_PORT_OPTS="-Dlab.worker=$worker -Dlab.port.resourcemanager=$resourcemanager_port \
-Dlab.port.namenode=$namenode_port -Dlab.port.historyserver=$historyserver_port \
-Dlab.port.nodemanager=$nodemanager_port -Dlab.port.datanode=$datanode_port"
