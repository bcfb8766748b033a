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
find /build/src -name '*.java' >/tmp/sources
javac -nowarn --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED \
  -cp 'common/*:common/lib/*:hdfs/*:mapreduce/*:yarn/*:tools/lib/*' -d /tmp/classes @/tmp/sources

# Hadoop asks the providers in the order of the class path. The second jar serves `java -cp $(hadoop classpath)`.
mkdir -p /tmp/classes/META-INF/services
# shellcheck disable=SC2016  # the $ belongs to the class's name
printf 'mrlab.%s$Provider\n' driver.JobGuard LabClient \
  >/tmp/classes/META-INF/services/org.apache.hadoop.mapreduce.protocol.ClientProtocolProvider
jar --create --file common/lib/mrlab.jar -C /tmp/classes .

# Every JVM parses the *-default.xml files a dozen times, and most of their text is descriptions.
for jar in common/hadoop-common-* hdfs/hadoop-hdfs-[0-9]* yarn/hadoop-yarn-common-* mapreduce/*-client-core-*; do
  (cd /tmp/classes && jar --extract --file "$share/$jar" {core,hdfs,yarn,mapred}-default.xml)
done
perl -0pi -e 's#<!--.*?-->|<description>.*?</description>##gs; s#\s+(?=</?property>|<name>|<value>)##g' /tmp/classes/*.xml

{
  echo "Class-Path: "
  printf '  %s\n' {common,hdfs,mapreduce,yarn,tools/lib,common/lib}/*.jar
} >/tmp/manifest
jar --create --no-compress --file classpath.jar --manifest /tmp/manifest -C /tmp/classes .
