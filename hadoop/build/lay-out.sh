#!/bin/bash
# Moves what Maven fetched to where Apache's tarball has it.
set -euo pipefail

share=$HADOOP_HOME/share/hadoop
mkdir -p "$share"/{common/lib,hdfs,yarn,mapreduce,tools/lib}
mv target/webapps "$share/hdfs/"
cd target/jars
mv hadoop-common-* "$share/common/"
mv hadoop-hdfs-* "$share/hdfs/"
mv hadoop-yarn-* "$share/yarn/"
mv hadoop-mapreduce-* "$share/mapreduce/"
mv hadoop-{streaming,distcp,archives}-* "$share/tools/lib/"
mv ./*.jar "$share/common/lib/"

# A class-data archive serves only JVMs whose class path starts with its own. A jar that lists all the others is a
# start that they can share. It also holds the lab's own classes.
cd "$share"
javac -nowarn -cp 'common/*:common/lib/*' -d /tmp/classes /build/*.java
{
  echo "Class-Path: "
  printf '  %s\n' {common,hdfs,mapreduce,yarn,tools/lib,common/lib}/*.jar
} >/tmp/manifest
jar --create --file classpath.jar --manifest /tmp/manifest -C /tmp/classes .
