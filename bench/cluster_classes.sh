#!/bin/bash
# Rewrites hadoop/build/classes-2.txt, the classes in the image's class-data archive, from those that a lab loads while
# it starts and runs typical jobs. A class that is missing from the list still loads, only more slowly.
# With MRLAB_HADOOP=3 it rewrites classes-3.txt.
set -euo pipefail
cd "$(dirname "$0")/.."

set -a
# shellcheck source=hadoop/versions/2.env
source "hadoop/versions/${MRLAB_HADOOP:-2}.env"
set +a

scratch=$(mktemp -d)
export COMPOSE_PROJECT_NAME=mrlab-classes-$$
compose=(docker compose --file docker-compose.yml --file "$scratch/compose.yml")
trap '"${compose[@]}" down --volumes --timeout 1; rm -rf "$scratch"' EXIT

services=(namenode datanode resourcemanager nodemanager historyserver submitter client)
{
  echo "services:"
  printf '  %s: {environment: {JAVA_TOOL_OPTIONS: "-XX:DumpLoadedClassList=/tmp/%%p.classes"}}\n' "${services[@]}"
} >"$scratch/compose.yml"
"${compose[@]}" up --build --wait

"${compose[@]}" exec -T --workdir /tmp client bash -eu <<'JOBS'
source "$HADOOP_HOME/libexec/ports.sh"
share=$HADOOP_HOME/share/hadoop
streaming() { hadoop jar "$share"/tools/lib/hadoop-streaming-*.jar "$@" -input in -output "out$RANDOM" -mapper cat; }
seq 100 >numbers
hadoop fs -put numbers in
streaming -files numbers -D stream.num.map.output.key.fields=2 -D mapreduce.job.reduces=2 \
  -D mapreduce.job.output.key.comparator.class=org.apache.hadoop.mapred.lib.KeyFieldBasedComparator \
  -partitioner org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner -combiner cat -reducer cat
streaming -D mapreduce.job.ubertask.enable=false -file numbers -combiner cat -reducer cat
streaming -reducer false || true
hadoop jar "$share"/mapreduce/hadoop-mapreduce-examples-*.jar wordcount in counts
hadoop fs -cat 'counts/*'
hadoop fs -ls -R /
hadoop fs -rm -r counts
hdfs="http://localhost:$namenode_port/webhdfs/v1/user/root"
curl -sSL -T numbers "$hdfs/copy?op=CREATE&user.name=root"
curl -sSL "$hdfs/copy?op=OPEN&user.name=root" "$hdfs?op=LISTSTATUS&user.name=root" \
  "http://localhost:$resourcemanager_port"/{cluster,ws/v1/cluster/{apps,nodes,metrics}} \
  "http://localhost:$historyserver_port"/{jobhistory,ws/v1/history/mapreduce/jobs}
JOBS

./run/wordcount-java.sh --on lab

# A daemon writes the end of its list as it exits.
"${compose[@]}" stop
for service in "${services[@]}"; do "${compose[@]}" cp "$service:/tmp" "$scratch/$service"; done
# Generated classes cannot be archived, and the numbers differ from run to run.
cat "$scratch"/*/*.classes | sed -E 's/ id: [0-9]+$//' | grep -vE '^#| source: |[$]Proxy[0-9]|ByGuice' |
  LC_ALL=C sort -u >"hadoop/build/classes-$MRLAB_HADOOP_MAJOR.txt"
