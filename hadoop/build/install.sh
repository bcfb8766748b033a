#!/bin/bash
# Installs the lab's scripts and settings, and gives them the names that Apache's tarball and handouts use.
set -euo pipefail

mkdir "$HADOOP_HOME"/{bin,sbin,etc}
cp -R libexec "$HADOOP_HOME/libexec"
cp "versions/$MRLAB_HADOOP.env" "$HADOOP_HOME/libexec/version.env"
cp src/resident/stand_in.py "$HADOOP_HOME/libexec/"
cp -R conf "$HADOOP_CONF_DIR"
cd "$HADOOP_HOME"

for name in hadoop hdfs yarn mapred; do ln -s ../libexec/launch "bin/$name"; done
for name in {start,stop}-{dfs,yarn,mapred,all} {hadoop,yarn}-daemon{,s} mr-jobhistory-daemon; do
  ln -s ../libexec/handouts/daemons "sbin/$name.sh"
done
ln -s ../handouts/daemons libexec/bin/jps
ln -s java libexec/bin/javac

# Handouts use these files as their first input.
mv libexec/handouts/README.txt .
unzip -qj share/hadoop/common/hadoop-common-*.jar META-INF/{LICENSE,NOTICE}.txt

jar --create --file lib/empty.jar -C /home/hadoop .
# Java 8 had the compiler in this jar, and many a pom.xml still requires the file to exist.
cp lib/empty.jar "$JAVA_HOME/lib/tools.jar"
# jps would take a file that the build's JVMs left there for a running process.
rm -rf /tmp/hsperfdata_*

ln -s hadoop /home/hduser
ln -s /usr/bin/vim.tiny /usr/local/bin/vim
ln -s /usr/bin/nano /usr/local/bin/gedit
# As plain vi, the editor would take the arrow keys and backspace for text.
printf '%s\n' 'set nocompatible backspace=indent,eol,start' 'set fileencodings=ucs-bom,utf-8,gb18030,latin1' |
  tee /etc/vim/vimrc.local >/etc/vim/vimrc.tiny
