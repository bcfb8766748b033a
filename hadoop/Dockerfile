# Apache Hadoop 2 or 3 from Maven Central's jars. Slow steps come first, so an edit to conf/ rebuilds in seconds.
# Compose falls back to Docker's older builder when Buildx is missing or old, so no step here may need BuildKit.
ARG BASE_IMAGE=debian:bookworm-slim
# This names a file in versions/.
ARG HADOOP=2

FROM ${BASE_IMAGE} AS base
ARG APT_MIRROR
RUN if [ -n "$APT_MIRROR" ]; then \
      find /etc/apt -type f \( -name '*.list' -o -name '*.sources' \) \
        -exec sed -i -E "s#https?://[^ ]+/debian(-security)?/?( |\$)#${APT_MIRROR%/}\1\2#" {} +; \
    fi
# The base image has no certificates with which to check an https mirror, so this one download goes without that check.
# apt still checks Debian's signature on all that it fetches.
RUN apt-get -o Acquire::https::Verify-Peer=false update \
 && apt-get -o Acquire::https::Verify-Peer=false install -y --no-install-recommends ca-certificates \
 && rm -rf /var/lib/apt/lists/* /var/cache/apt/*
ENV HADOOP_HOME=/opt/hadoop LANG=C.UTF-8


FROM base AS jdk
RUN apt-get update \
 && apt-get install -y --no-install-recommends openjdk-17-jdk-headless maven


FROM jdk AS java
RUN jlink --output /opt/java --no-header-files --no-man-pages --add-modules \
java.se,jdk.charsets,jdk.compiler,jdk.crypto.ec,jdk.httpserver,jdk.jartool,jdk.javadoc,jdk.jcmd,jdk.jdeps,\
jdk.jdwp.agent,jdk.jfr,jdk.localedata,jdk.management,jdk.naming.dns,jdk.net,jdk.security.auth,jdk.unsupported,\
jdk.xml.dom,jdk.zipfs \
 && /opt/java/bin/java -Xshare:dump
# Java trusts the system's certificates, which include any that the base image adds for a company's proxy.
RUN cp /etc/ssl/certs/java/cacerts /opt/java/lib/security/cacerts


FROM jdk AS jars
ARG HADOOP
ARG MAVEN_MIRROR
WORKDIR /build
COPY pom.xml build/maven-settings.xml versions/$HADOOP.env ./
RUN . "./$HADOOP.env" \
 && MRLAB_MAVEN_MIRROR=$MAVEN_MIRROR mvn --batch-mode --no-transfer-progress --strict-checksums \
      ${MAVEN_MIRROR:+--settings maven-settings.xml} "-Phadoop$HADOOP" "-Dhadoop.version=$MRLAB_HADOOP_RELEASE" package \
 && mv target/apache-maven-* /opt/maven
COPY build/lay-out.sh ./
COPY src/ src/
RUN bash lay-out.sh


FROM base AS loopback
RUN apt-get update && apt-get install -y --no-install-recommends gcc libc6-dev
COPY src/loopback.c src/resident/resident.c /
RUN for name in loopback resident; do gcc -shared -fPIC -O2 -Wall -Werror -o /$name.so /$name.c || exit; done


FROM base AS system
# libnss-unknown gives a name to a user ID that has no passwd entry. Hadoop and mrjob refuse to start without one.
# It is installed last, because it makes every ID look taken to a package that wants to add a user.
RUN apt-get update \
 && apt-get install -y --no-install-recommends curl haproxy procps \
      python3 python3-pip python3-venv python-is-python3 less nano vim-tiny bzip2 unzip wget zip \
 && apt-get install -y --no-install-recommends libnss-unknown \
 && rm -rf /var/lib/apt/lists/* /var/cache/apt/* /usr/lib/python3*/EXTERNALLY-MANAGED \
 && ln -s /usr/bin/python3 /usr/local/bin/python \
 && ln -s /usr/bin/python3 /usr/local/bin/python3
ARG PIP_MIRROR
ENV PIP_CERT=/etc/ssl/certs/ca-certificates.crt PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_ROOT_USER_ACTION=ignore
RUN pip install --no-cache-dir ${PIP_MIRROR:+--index-url "$PIP_MIRROR"} mrjob==0.7.4


FROM system AS archive
COPY --from=java /opt/java /opt/java
COPY --from=jars /opt/maven /opt/maven
COPY --from=jars $HADOOP_HOME $HADOOP_HOME
ARG HADOOP
COPY build/classes-$HADOOP.txt /usr/share/mrlab/classes.txt
# Every JVM maps this class-data archive, so classes load already parsed and verified, and are in memory only once.
RUN /opt/java/bin/java -Xshare:dump -Xlog:disable -XX:+UseSerialGC -XX:SharedClassListFile=/usr/share/mrlab/classes.txt \
      -XX:SharedArchiveFile=$HADOOP_HOME/classes.jsa -cp $HADOOP_HOME/share/hadoop/classpath.jar


FROM archive
ARG HADOOP
# SETUPTOOLS_USE_DISTUTILS halves the start of each mrjob task, which would otherwise import all of setuptools.
# mrjob takes its folder in HDFS from LOGNAME.
ENV MRLAB_HADOOP=$HADOOP \
    JAVA_HOME=/opt/java \
    HADOOP_CONF_DIR=$HADOOP_HOME/etc/hadoop \
    HADOOP_COMMON_HOME=$HADOOP_HOME HADOOP_HDFS_HOME=$HADOOP_HOME \
    HADOOP_MAPRED_HOME=$HADOOP_HOME HADOOP_YARN_HOME=$HADOOP_HOME \
    HADOOP_LOG_DIR=/var/log/hadoop \
    HADOOP_USER_NAME=root LOGNAME=root USER=hadoop \
    SETUPTOOLS_USE_DISTUTILS=stdlib \
    PATH=$HADOOP_HOME/bin:$HADOOP_HOME/sbin:$HADOOP_HOME/libexec/bin:/opt/java/bin:$PATH
# useradd needs --non-unique because of libnss-unknown. `learner` is root until libexec/as-hadoop gives it another ID.
# A new volume takes its owner and mode from the folder that it is first mounted on. Those folders must stay empty:
# Docker copies their content into the volume, which fails when several containers are created at once.
RUN useradd --non-unique --uid 9000 --no-create-home hadoop \
 && useradd --non-unique --uid 0 --gid 0 --home-dir /root learner \
 && install -d -o hadoop -g hadoop /data/namenode /data/datanode /data/datanode2 /data/datanode3 /data/datanode4 \
      $HADOOP_LOG_DIR /var/lib/mrlab /home/hadoop \
 && install -d -m 1777 /var/cache/mrlab \
 && printf '%s\n' "PATH=$PATH" >/etc/profile.d/hadoop.sh
COPY --from=loopback /loopback.so /resident.so $HADOOP_HOME/lib/
# mrlab compares this copy with the checkout to tell whether the image is out of date.
COPY . /usr/share/mrlab/source
# A checkout may have no executable bits, as on Windows, or be readable by its owner alone.
RUN cd /usr/share/mrlab/source \
 && chmod -R 755 . \
 && build/install.sh \
 && browse-page/mend.sh $HADOOP_HOME/share/hadoop/hdfs/webapps/hdfs/explorer.js
USER learner
CMD ["bash"]
