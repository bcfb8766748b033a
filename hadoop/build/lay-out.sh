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
# start that they can share. It also holds the lab's own classes, and copies of resources that are slow to read.
cd "$share"
javac -nowarn -cp 'common/*:common/lib/*:mapreduce/*' -d /tmp/classes /build/*.java

# Every JVM parses the *-default.xml files a dozen times, and most of their text is descriptions.
for jar in common/hadoop-common-* hdfs/hadoop-hdfs-2* yarn/hadoop-yarn-common-* mapreduce/*-client-core-*; do
  (cd /tmp/classes && jar --extract --file "$share/$jar" {core,hdfs,yarn,mapred}-default.xml)
done
perl -0pi -e 's#<!--.*?-->|<description>.*?</description>##gs; s#\s+(?=</?property>|<name>|<value>)##g' /tmp/classes/*.xml

# To find its web pages, each ApplicationMaster reads through the whole jar that holds them.
(cd /tmp/classes && jar --extract --file "$share"/yarn/hadoop-yarn-common-*.jar webapps)

{
  echo "Class-Path: "
  printf '  %s\n' {common,hdfs,mapreduce,yarn,tools/lib,common/lib}/*.jar
} >/tmp/manifest
jar --create --no-compress --file classpath.jar --manifest /tmp/manifest -C /tmp/classes .
