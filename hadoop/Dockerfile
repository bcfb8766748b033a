# Apache Hadoop 2.10.2 from Maven Central's jars. Slow steps come first, so an edit to conf/ rebuilds in seconds.
ARG BASE_IMAGE=debian:bookworm-slim

FROM ${BASE_IMAGE} AS base
ARG APT_MIRROR
RUN if [ -n "$APT_MIRROR" ]; then \
      find /etc/apt -type f \( -name '*.list' -o -name '*.sources' \) \
        -exec sed -i -E "s#https?://[^ ]+/debian(-security)?/?( |\$)#${APT_MIRROR%/}\1\2#" {} +; \
    fi
ENV HADOOP_HOME=/opt/hadoop LANG=C.UTF-8


FROM base AS jdk
RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates openjdk-17-jdk-headless maven


FROM jdk AS java
RUN jlink --output /opt/java --no-header-files --no-man-pages --add-modules \
java.se,jdk.charsets,jdk.compiler,jdk.crypto.ec,jdk.httpserver,jdk.jartool,jdk.jcmd,jdk.jdeps,jdk.jdwp.agent,\
jdk.jfr,jdk.localedata,jdk.management,jdk.naming.dns,jdk.net,jdk.security.auth,jdk.unsupported,jdk.zipfs \
 && /opt/java/bin/java -Xshare:dump


FROM jdk AS jars
ARG MAVEN_MIRROR
WORKDIR /build
COPY pom.xml build/maven-settings.xml ./
RUN MAVEN_MIRROR=${MAVEN_MIRROR:-https://repo.maven.apache.org/maven2} \
    mvn --batch-mode --no-transfer-progress --strict-checksums --settings maven-settings.xml package
COPY build/lay-out.sh src/*.java ./
RUN bash lay-out.sh


FROM base AS loopback
RUN apt-get update && apt-get install -y --no-install-recommends gcc libc6-dev
COPY src/loopback.c /
RUN gcc -shared -fPIC -O2 -Wall -Werror -o /loopback.so /loopback.c


FROM base AS system
# libnss-unknown names a user ID that has no passwd entry; Hadoop and mrjob both refuse to start without a name.
# It comes last, because no package can find a free ID after it.
RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates curl haproxy procps \
      python3 python3-pip python3-venv python-is-python3 \
 && apt-get install -y --no-install-recommends libnss-unknown \
 && rm -rf /var/lib/apt/lists/* /var/cache/apt/* /usr/lib/python3*/EXTERNALLY-MANAGED \
 && ln -s /usr/bin/python3 /usr/local/bin/python \
 && ln -s /usr/bin/python3 /usr/local/bin/python3
ARG PIP_MIRROR
ENV PIP_CERT=/etc/ssl/certs/ca-certificates.crt PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_ROOT_USER_ACTION=ignore
RUN pip install --no-cache-dir ${PIP_MIRROR:+--index-url "$PIP_MIRROR"} mrjob==0.7.4


FROM system AS archive
COPY --from=java /opt/java /opt/java
COPY --from=jars $HADOOP_HOME $HADOOP_HOME
# One class-data archive, mapped by every JVM: classes load already parsed and verified, and are in memory once.
RUN --mount=source=build/classes.txt,target=/classes.txt \
    /opt/java/bin/java -Xshare:dump -Xlog:disable -XX:+UseSerialGC -XX:SharedClassListFile=/classes.txt \
      -XX:SharedArchiveFile=$HADOOP_HOME/classes.jsa -cp $HADOOP_HOME/share/hadoop/classpath.jar


FROM archive
# SETUPTOOLS_USE_DISTUTILS halves the start of each mrjob task, which would otherwise import all of setuptools.
ENV JAVA_HOME=/opt/java \
    HADOOP_CONF_DIR=$HADOOP_HOME/etc/hadoop \
    HADOOP_COMMON_HOME=$HADOOP_HOME HADOOP_HDFS_HOME=$HADOOP_HOME \
    HADOOP_MAPRED_HOME=$HADOOP_HOME HADOOP_YARN_HOME=$HADOOP_HOME \
    HADOOP_LOG_DIR=/var/log/hadoop \
    HADOOP_USER_NAME=root \
    SETUPTOOLS_USE_DISTUTILS=stdlib \
    PATH=$HADOOP_HOME/bin:/opt/java/bin:$PATH
# To libnss-unknown every ID looks taken. A new volume takes its owner from the folder it is first mounted on.
# Those folders stay empty: containers that are made at once fail when each copies content into the volume they share.
RUN useradd --non-unique --uid 9000 --create-home hadoop \
 && install -d -o hadoop -g hadoop /data/namenode /data/datanode /data/datanode2 /data/datanode3 /data/datanode4 \
      $HADOOP_LOG_DIR \
 && printf '%s\n' "PATH=$PATH" >/etc/profile.d/hadoop.sh \
 && mkdir $HADOOP_HOME/bin \
 && for name in hadoop hdfs yarn mapred; do ln -s ../libexec/launch $HADOOP_HOME/bin/$name; done
COPY --from=loopback /loopback.so $HADOOP_HOME/lib/
COPY --chmod=755 libexec/ $HADOOP_HOME/libexec/
COPY --chmod=755 conf/ $HADOOP_CONF_DIR/
# mrlab compares this copy with the checkout to tell whether the image is out of date.
COPY . /usr/share/mrlab/source
CMD ["bash"]
