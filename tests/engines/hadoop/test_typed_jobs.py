"""Jobs that are typed by hand in the lab, with no mrlab between the user and Hadoop."""

import re
import secrets

import pytest
from support.cluster import STREAMING_JAR
from support.java_jobs import word_count

pytestmark = pytest.mark.cluster

COMPILE = 'javac -cp "$(hadoop classpath)" *.java && jar cf job.jar *.class'
STREAMING = f"hadoop jar {STREAMING_JAR}"
PARTITIONER = """
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.lib.HashPartitioner;
public class Mine extends HashPartitioner<Text, Text> {}
"""


def typed(lab, files, commands):
    """Runs the commands in a new folder that holds the files. $in holds three words, and $out does not exist."""
    name = f"typed-{secrets.token_hex(4)}"
    written = "".join(f"cat >{file} <<'END'\n{text}\nEND\n" for file, text in files.items())
    start = f'cd "$(mktemp -d)"; in={name}/in out={name}/out; echo a b a | hadoop fs -put - $in\n'
    return lab.exec("bash", "-c", start + written + commands, check=False)


@pytest.mark.parametrize("launcher", ["hadoop jar job.jar", 'java -cp "$(hadoop classpath):job.jar"'])
def test_a_java_mapper_and_reducer_share_no_static_field(lab, launcher):
    program = {"Count.java": word_count(for_each_word="shared += 100;")}
    done = typed(lab, program, f"{COMPILE} && {launcher} Count $in $out && hadoop fs -cat $out/part-*")
    assert done.stdout == "a\t2\nb\t1\n", done.stderr


@pytest.mark.parametrize(
    ("options", "uber"),
    [
        ("-partitioner org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner -combiner cat -reducer cat", "true"),
        ("-partitioner Mine -file Mine.class", "false"),
    ],
)
def test_a_streaming_job_is_uberized_unless_it_has_its_own_classes(lab, options, uber):
    command = f"HADOOP_CLASSPATH=. {STREAMING} -D mapreduce.job.maps=1 -input $in -output $out -mapper cat {options}"
    done = typed(lab, {"Mine.java": PARTITIONER}, f"{COMPILE} && {command}")
    assert done.returncode == 0, done.stderr
    assert f"running in uber mode : {uber}" in done.stderr


def test_a_java_exception_is_shown_even_by_a_driver_that_asks_for_no_progress(lab):
    first = 'conf.set("mapreduce.map.maxattempts", "1");'
    program = {"Count.java": word_count(first=first, for_each_word="Integer.parseInt(word);", verbose="false")}
    done = typed(lab, program, f'{COMPILE} && java -cp "$(hadoop classpath):job.jar" Count $in $out')
    assert done.returncode == 1
    *_, error, frame, _, last_words = done.stderr.splitlines()
    assert [error, frame] == [
        '    Error: java.lang.NumberFormatException: For input string: "a"',
        "    \tat Count$Split.map(Count.java:20)",
    ]
    assert last_words.startswith("  The task was at Count$Split.map(Count.java:20). It had last read record 1 of ")
    assert last_words.endswith('"a b a"')


@pytest.mark.parametrize("options", ["", "-D mapreduce.job.ubertask.enable=false -D mapreduce.map.maxattempts=2"])
def test_a_failed_script_ends_the_screen_with_its_standard_error(lab, options):
    # The second mapper has no input, and its chatter must not hide the first one's error.
    script = "import sys\nfor line in sys.stdin: int(line)\nfor _ in range(99): print('chatter', file=sys.stderr)"
    command = f"{STREAMING} {options} -files m.py -input $in -output $out -mapper 'python3 m.py'"
    done = typed(lab, {"m.py": script}, command)
    assert done.returncode == 1
    assert "subprocess failed with code 1" in done.stderr
    assert done.stderr.splitlines()[-1] == r"    ValueError: invalid literal for int() with base 10: 'a b a\n'"


@pytest.mark.parametrize("uber", ["true", "false"])
def test_a_script_that_is_stopped_has_time_for_last_words(lab, uber):
    script = """
import signal, sys, time
def last_words(*_):
    time.sleep(0.4)
    sys.exit("stopped at line 6")
signal.signal(signal.SIGTERM, last_words)
time.sleep(200)
"""
    options = f"-D mapreduce.job.ubertask.enable={uber} -D mapreduce.job.maps=1"
    options += " -D mapreduce.task.timeout=5000 -D mapreduce.map.maxattempts=1"
    done = typed(
        lab, {"m.py": script}, f"{STREAMING} {options} -files m.py -input $in -output $out -mapper 'python3 m.py'"
    )
    assert re.search("Timed out after 5 secs|task timeout set: 5s, taskTimedOut: true", done.stderr)
    assert done.stderr.splitlines()[-1] == "    stopped at line 6"
