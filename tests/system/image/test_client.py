"""The commands and tools of the `client` container."""

import secrets

import pytest
from support.cluster import HADOOP, compose

pytestmark = pytest.mark.cluster


@pytest.mark.parametrize(
    ("command", "says"),
    [
        ("hadoop version", f"{HADOOP}\n"),
        ("hadoop fs -ls hdfs://master/user hdfs:///user", "hdfs://master/user/root\n"),
        ("hdfs dfsadmin -report", "Live datanodes"),
        ("yarn node -list", "RUNNING"),
        ("yarn application -list", "Total number of applications"),
        ("mapred job -list", "Total jobs"),
        ("hdfs --help", "dfsadmin"),
        ("bash -lc 'hadoop classpath'", "/opt/hadoop/share/hadoop/common/*"),
        ("/usr/bin/python -c 'import mrjob.job' && /usr/local/bin/python -m pip --version", "python 3."),
    ],
)
def test_commands_say_nothing_on_standard_error(lab, command, says):
    done = lab.exec("sh", "-c", command)
    assert says in done.stdout
    assert done.stderr == ""


def test_a_missing_file_is_one_line_as_mrjob_needs(lab):
    assert (
        lab.exec("hadoop", "fs", "-ls", "/nothing", check=False).stderr == "ls: `/nothing': No such file or directory\n"
    )


def test_a_mistyped_command_is_named(lab):
    done = lab.exec("hdfs", "dsf", check=False)
    assert (done.returncode, done.stderr) == (1, "hdfs: there is no command 'dsf'. 'hdfs --help' lists them.\n")


def test_every_command_has_its_class(lab):
    classes = f"awk '$1 ~ /^[a-z,]+{HADOOP.major}?$/ {{print \"org.apache.hadoop.\" $3}}' $0"
    script = f"javap -cp $HADOOP_HOME/share/hadoop/classpath.jar $({classes})"
    assert lab.exec("sh", "-c", script, "/opt/hadoop/libexec/commands.txt").stderr == ""


def test_java_compiles_and_runs(lab):
    source = """public class Where { public static void main(String[] args) {
        System.out.println(new org.apache.hadoop.conf.Configuration().get("fs.defaultFS")); } }"""
    script = """cd $(mktemp -d); cat >Where.java
        javac -cp $(hadoop classpath) Where.java && jar cf where.jar Where.class && hadoop jar where.jar Where"""
    assert lab.exec("sh", "-c", script, stdin=source).stdout == "hdfs://localhost:9000\n"


def test_a_user_with_no_name_is_root_in_hdfs(lab):
    name = secrets.token_hex(4)
    script = f"python -c 'import getpass; getpass.getuser()' && hadoop fs -mkdir {name} && hadoop fs -stat %u {name}"
    assert (
        compose(lab, "run", "--rm", "--no-deps", "-T", "--user", "4321:4321", "client", "sh", "-c", script) == "root\n"
    )


def test_the_shortened_defaults_are_hadoops_own(lab):
    program = """
import glob, zipfile, xml.etree.ElementTree as xml
def settings(jar, name):
    root = xml.fromstring(jar.read(name))
    return [[(part.tag, part.text) for part in setting if part.tag != "description"] for setting in root]
ours = zipfile.ZipFile("/opt/hadoop/share/hadoop/classpath.jar")
for jar in map(zipfile.ZipFile, glob.glob("/opt/hadoop/share/hadoop/*/*.jar")):
    for name in set(jar.namelist()) & {name for name in ours.namelist() if name.endswith("-default.xml")}:
        print(name, settings(jar, name) == settings(ours, name))
"""
    compared = set(lab.exec("python", "-", stdin=program).stdout.splitlines())
    assert compared == {f"{part}-default.xml True" for part in ("core", "hdfs", "mapred", "yarn")}


def test_no_class_is_in_two_jars(lab):
    program = """
import collections, glob, zipfile
jars = glob.glob("/opt/hadoop/share/hadoop/*/**/*.jar", recursive=True)
classes = (name for jar in jars for name in zipfile.ZipFile(jar).namelist() if name.endswith(".class"))
names = collections.Counter(name for name in classes if not name.endswith("-info.class"))
print(max(names.values()))
"""
    assert lab.exec("python", "-", stdin=program).stdout == "1\n"
