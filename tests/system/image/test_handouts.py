"""Handouts written for another installation of Hadoop work as typed in the lab's shell."""

import re
import secrets
import subprocess

import pytest
from support.cluster import (
    CHECKOUT,
    HADOOP,
    SAMPLE_COUNTS,
    container,
    docker,
    eventually,
    mrlab,
    read_file,
    store,
    volume_of,
)

pytestmark = pytest.mark.cluster

STUDENT = "4321:8765"
DAEMONS = ["NameNode", "DataNode", "ResourceManager", "NodeManager", "JobHistoryServer"]


@pytest.fixture(scope="module")
def client(lab):
    """A second `client`, with a home of its own and a checkout that does not belong to root."""
    uid, gid = STUDENT.split(":")
    name = docker(
        *("run", "--detach", "--init", "--security-opt=no-new-privileges"),
        *(f"--network=container:{container(lab, 'network')}", f"--volume={volume_of(lab, 'logs')}:/var/log/hadoop:ro"),
        *(f"--tmpfs=/lab:uid={uid},gid={gid},mode=755", "--volume=/home/hadoop", "--volume=/usr/local/hadoop"),
        *(f"--volume={CHECKOUT}:/checkout:ro", f"--env=MRLAB_PORT_PREFIX={lab.environment['MRLAB_PORT_PREFIX']}"),
        *(lab.environment["MRLAB_IMAGE"], "/opt/hadoop/libexec/start", "client"),
    ).strip()
    try:
        eventually(lambda: "sleep infinity" in docker("top", name))
        docker("exec", "--user=0", name, "sh", "-c", "cp -R /checkout/jobs /checkout/data /srv; chmod -R a+rX /srv")
        yield name
    finally:
        docker("rm", "--force", "--volumes", name)


@pytest.fixture
def typed(client):
    """Types the lines into a new shell, which stops at the first failure. The student starts as root in HDFS."""

    def type_lines(lines, status=0):
        command = ["docker", "exec", "--interactive", "--workdir=/lab", client, "bash", "-e"]
        done = subprocess.run(command, input=lines, capture_output=True, encoding="utf-8", timeout=400)
        assert done.returncode == status, done.stdout + done.stderr
        return done

    type_lines("rm -f ~/.hdfs-user")
    return type_lines


@pytest.fixture
def name():
    return f"handout-{secrets.token_hex(4)}"


def without_lab(lab, *words, variables=()):
    options = ["--rm", "--network=none", *(f"--env={variable}" for variable in variables)]
    command = ["docker", "run", *options, lab.environment["MRLAB_IMAGE"], *words]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=400)


def test_files_belong_to_the_checkouts_owner_even_with_sudo_and_su(typed):
    done = typed("whoami; touch a; sudo touch b; su -c 'touch c'; sudo su - -c 'touch /lab/d'; stat -c %u:%g a b c d")
    assert done.stdout.split() == ["hadoop", *[STUDENT] * 4]
    assert "docker compose exec --user root" in typed("sudo touch /etc/x", status=1).stderr


def test_a_chinese_java_handout(lab, typed, name):
    assert_kept = store(lab)
    done = typed(f"""
        export JAVA_HOME=/usr/lib/jvm/jdk1.8.0_162 HADOOP_HOME=/usr/local/hadoop
        export HADOOP_CONF_DIR=$HADOOP_HOME/etc/hadoop
        (cd /usr/local && sudo chown -R hadoop:hadoop ./hadoop)
        cd /usr/local/hadoop
        mv etc/hadoop/mapred-site.xml.template etc/hadoop/mapred-site.xml
        echo '<configuration/>' >etc/hadoop/core-site.xml
        ./bin/hdfs namenode -format >&2
        ./sbin/start-dfs.sh >&2
        ./bin/hdfs dfs -mkdir -p /user/hadoop
        ./bin/hdfs dfs -put /srv/data/words.txt {name}
        cp /srv/jobs/wordcount-java/WordCount.java .
        jars=share/hadoop/common/hadoop-common-3.1.3.jar:share/hadoop/mapreduce/hadoop-mapreduce-client-core-3.1.3.jar
        javac -classpath $jars WordCount.java
        mkdir myapp && jar -cf myapp/WordCount.jar WordCount*.class
        ./bin/hadoop jar ./myapp/WordCount.jar WordCount hdfs://localhost:9000/user/hadoop/{name} {name}-output
        ./bin/hdfs dfs -cat /user/hadoop/{name}-output/*
    """)

    assert done.stdout == SAMPLE_COUNTS
    assert_kept()
    assert "Nothing was formatted" in done.stderr
    assert "does not read your changes in /usr/local/hadoop/etc/hadoop (core-site.xml)" in done.stderr
    assert "There is no share/hadoop/common/hadoop-common-3.1.3.jar." in done.stderr


def test_a_streaming_handout_with_full_paths(lab, typed, name):
    """The mapper is not executable, imports a module beside it, and has the same file name as the reducer."""
    lab.put(f"/user/hduser/{name}", "Hello hello World\n")
    done = typed(f"""
        su - hduser
        mkdir map reduce
        printf '%s\\n' '#!/usr/bin/env python' 'import sys, 词' \\
          'for word in sys.stdin.read().split(): print(词.plain(word), 1, sep="\\t")' >map/main.py
        echo 'plain = str.lower' >map/词.py
        cp /srv/jobs/wordcount/reducer.py reduce/main.py
        cd /usr/local/hadoop
        bin/hadoop jar contrib/streaming/hadoop-*streaming*.jar -file /home/hduser/reduce/main.py \\
          -mapper /home/hduser/map/main.py -reducer "/usr/bin/python3 $HOME/reduce/main.py" \\
          -input {name} -output {name}-output
    """)

    assert read_file(lab, f"/user/hduser/{name}-output/part-00000") == "hello\t2\nworld\t1\n"
    assert f"The lab's hadoop-streaming-{HADOOP.release}.jar takes its place." in done.stderr


def test_an_input_that_is_only_in_the_shell_is_explained(typed, name):
    said = typed(f"mkdir {name}; mapred streaming -input {name} -output {name}-output -mapper cat", status=5).stderr
    assert f"Input path does not exist: hdfs://localhost:9000/user/root/{name}" in said
    assert said.endswith(f"Copy it there first:\n  hdfs dfs -put {name} {name}\n")


def test_who_you_are_in_hdfs(typed):
    """Each call is a new shell. The script reports the choice sooner than a JVM would."""
    typed("echo 'source /opt/hadoop/libexec/handouts/hdfs-user.sh; echo $HADOOP_USER_NAME' >who.sh")
    who = "bash /lab/who.sh"
    assert typed(f"sudo -u hdfs {who}; su - hadoop -c '{who}'; {who}").stdout.split() == ["hdfs", "hadoop", "root"]
    assert typed(f"su hadoop\n{who}").stdout == "hadoop\n"
    assert typed(f"{who}; sudo {who}; sudo su\n{who}").stdout.split() == ["hadoop", "hadoop", "root"]
    assert typed(f"HADOOP_USER_NAME=ann {who}; MRLAB_HDFS_USER=root {who}").stdout.split() == ["ann", "root"]
    assert typed(f"hdfs dfs -mkdir /user /user/root; {who}").stdout == "root\n"
    assert "no user 'ann'" in typed("su ann", status=1).stderr


def test_jps_and_the_start_and_stop_scripts_report_running_daemons(typed):
    listed = re.findall(r"^\d+ (\w+)$", typed("jps").stdout, re.MULTILINE)
    assert listed == [*DAEMONS, "Jps"]
    for command, daemons in {
        "start-all.sh": DAEMONS[:4],
        "stop-yarn.sh": DAEMONS[2:4],
        "mr-jobhistory-daemon.sh --config $HADOOP_CONF_DIR start historyserver": DAEMONS[4:],
        "hdfs --daemon stop datanode": ["DataNode"],
        "hdfs namenode": ["NameNode"],
    }.items():
        said = typed(command).stdout
        assert re.findall(r"The (\w+) is running", said) == daemons
        assert ("Nothing was stopped" if "stop" in command else "nothing to start") in said


def test_they_report_daemons_that_are_not_running(lab):
    done = without_lab(lab, "sh", "-c", "jps | cut -d' ' -f2; start-yarn.sh")
    assert done.stdout == "Jps\nThe ResourceManager is not running.\nThe NodeManager is not running.\n"
    assert done.returncode == 1
    assert "mrlab up" in done.stderr


def test_the_namenodes_own_container_refuses_to_format_too(lab):
    assert "Nothing was formatted" in docker("exec", container(lab, "namenode"), "hdfs", "namenode", "-format")


def test_the_shell_and_client_share_folders_that_last(lab, name, tmp_path):
    script = f"whoami >~/{name}; cd /usr/local/hadoop; find $PWD -name 'hadoop-streaming*.jar' >{name}"
    mrlab("shell", "bash", "-c", script, variables=lab.environment, cwd=tmp_path)
    assert lab.exec("cat", f"/home/hadoop/{name}", f"/usr/local/hadoop/{name}").stdout.split() == [
        "hadoop",
        f"/usr/local/hadoop/share/hadoop/tools/lib/hadoop-streaming-{HADOOP.release}.jar",
    ]


def test_a_new_start_mends_the_links_and_keeps_a_students_files(typed):
    done = typed("""
        cd /usr/local/hadoop
        rm -r sbin README.txt
        echo mine | tee README.txt >etc/hadoop/yarn-site.xml
        ln -s /opt/hadoop/share/old.jar share
        /opt/hadoop/libexec/handouts/furnish
        cat README.txt etc/hadoop/yarn-site.xml; ls share sbin/start-dfs.sh
        rm etc/hadoop/yarn-site.xml
    """)
    assert done.stdout.split() == ["mine", "mine", "sbin/start-dfs.sh", "share:", "hadoop"]


def test_the_editors_take_a_chinese_character_as_one(typed):
    done = typed("""
        echo 你好世界 >text
        for editor in vi vim; do $editor -es -c 'normal! x' -c wq text </dev/null; done
        cat text; nano --version | grep -o enable-utf8
        TERM=xterm script -qc 'less -F text' /dev/null </dev/null | grep -o 世界
    """)
    assert done.stdout.split() == ["世界", "enable-utf8", "世界"]


def test_maven_uses_the_mirror_and_the_home_folder(lab):
    # With no network, this is the container's own loopback, where nothing listens.
    variables = ["MRLAB_MAVEN_MIRROR=http://127.0.0.1:9/maven", "HOME=/tmp", "JAVA_HOME=/usr/lib/jvm/java-8"]
    done = without_lab(lab, "sh", "-c", "mvn -B example:plugin:1:goal; ls /tmp/.m2", variables=variables)
    assert "from/to mirror (http://127.0.0.1:9/maven)" in done.stdout
    assert done.stdout.endswith("\nrepository\n")


@pytest.mark.slow
def test_maven_builds_a_project_with_no_compiler_settings(typed):
    done = typed("""
        mkdir -p project/src/main/java; cd project; cp /srv/jobs/wordcount-java/WordCount.java src/main/java
        cat >pom.xml <<'END'
          <project><modelVersion>4.0.0</modelVersion>
            <groupId>course</groupId><artifactId>count</artifactId><version>1</version>
            <dependencies>
              <dependency><groupId>org.apache.hadoop</groupId><artifactId>hadoop-client-api</artifactId>
                <version>3.3.6</version></dependency>
              <dependency><groupId>jdk.tools</groupId><artifactId>jdk.tools</artifactId><version>1.8</version>
                <scope>system</scope><systemPath>${JAVA_HOME}/lib/tools.jar</systemPath></dependency>
            </dependencies>
          </project>
END
        mvn -B package >&2; jar tf target/count-1.jar
    """)
    assert "WordCount.class" in done.stdout.split()


@pytest.mark.slow
def test_the_examples_in_standalone_mode_and_on_yarn(typed, name):
    done = typed(f"""
        cd /usr/local/hadoop; mkdir {name}; echo 'dfs.a dfs.b dfs.a' >{name}/in.xml
        examples=share/hadoop/mapreduce/hadoop-mapreduce-examples-3.3.6.jar
        bin/hadoop jar $examples grep -fs file:/// -jt local {name} {name}-local 'dfs[a-z.]+'
        cat {name}-local/*
        bin/hdfs dfs -put {name} {name}
        bin/yarn jar $examples grep {name} {name}-output 'dfs[a-z.]+'
        bin/hdfs dfs -cat {name}-output/*
    """)
    assert done.stdout == "2\tdfs.a\n1\tdfs.b\n" * 2


@pytest.mark.slow
def test_mrjob_reads_a_failed_tasks_log_as_the_student(typed):
    done = typed(
        """
        printf '%s\\n' 'from mrjob.job import MRJob' 'class Job(MRJob):' '  def mapper(self, _, line): yield 1 // 0' \\
          'if __name__ == "__main__": Job.run()' >job.py
        python job.py -r hadoop /srv/data/words.txt
        """,
        status=1,
    )
    assert "ZeroDivisionError" in done.stderr.partition("Probable cause of failure")[2]
