"""Which runs stay in HDFS, and what is left when mrlab is killed."""

import re
import secrets
import signal
import subprocess
import time

import pytest
from support.applications import application_in, final_state, read_until_running
from support.cluster import STREAMING_JAR, container, eventually
from support.edge_node import EdgeUser

from mrlab.engines.hadoop.hdfs import WebHdfs
from mrlab.engines.hadoop.run_folder import RunFolder

cluster = pytest.mark.cluster

# The job's input tells it what to do, so that every run is of one job.
OBEDIENT_MAPPER = """
import sys, time
for line in sys.stdin:
    assert line != "fail\\n"
    if line == "hang\\n":
        time.sleep(200)
    print(line.strip())
"""
ONE_MAPPER = ("-D", "mapreduce.job.maps=1")


class Job:
    """A job whose name no other test has."""

    def __init__(self, user, lab, folder="."):
        self.user, self.lab, self.name = user, lab, f"job{secrets.token_hex(4)}"
        self.write(folder)
        user.write({word: f"{word}\n" for word in ("one", "two", "fail", "hang")})

    def write(self, folder):
        job = f"{folder}/{self.name}"
        self.user.write({f"{job}/job.toml": '[[step]]\nmapper = "m.py"\nreducers = 0', f"{job}/m.py": OBEDIENT_MAPPER})

    def run(self, source, folder=".", **options):
        done = self.user.mrlab("run", f"{folder}/{self.name}", source, *ONE_MAPPER, **options)
        done.folder = run_in(done.stderr)
        return done

    def start(self, source):
        return self.user.start("run", self.name, source, *ONE_MAPPER)

    def stored(self):
        names = hdfs_names(self.lab, f"/user/root/mrlab/{self.name}")
        return {f"mrlab/{self.name}/{name}" for name in names if not name.startswith("_")}


def run_in(stderr):
    return re.search(r"-output (mrlab/\w+/run-[\w-]+)", stderr)[1]


def hdfs_names(lab, folder):
    return WebHdfs(lab.hdfs_url, "root").names(folder)


@cluster
def test_only_a_success_of_the_same_job_replaces_a_run(lab_user, lab):
    job = Job(lab_user, lab)
    job.write("elsewhere")
    # This is how the first release stored a run that had ended, whether or not it had succeeded.
    old = f"mrlab/{job.name}/run-20260101-120000-0a1b2c"
    lab.put(f"{old}/output1/part-00000", "old\n")
    lab.exec("hadoop", "fs", "-mkdir", f"mrlab/{job.name}/_run-20260101-120000-0a1b2c.finished")
    good, namesake = job.run("one"), job.run("one", "elsewhere")

    failures = [job.run("fail", status=1).folder for _ in range(2)]
    assert job.stored() == {old, good.folder, namesake.folder, failures[1]}

    with job.start("hang") as process:
        interrupted = run_in(read_until_running(process))
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    assert job.stored() == {old, good.folder, namesake.folder, interrupted}

    better = job.run("two")
    assert f"This run replaces {good.folder}, which was deleted." in better.stderr
    assert job.stored() == {old, namesake.folder, better.folder}
    assert lab.read(f"{old}/output1/part-*") == "old\n"


@cluster
def test_a_run_stays_while_any_job_reads_it(lab_user, lab):
    job = Job(lab_user, lab)
    first = job.run("one").folder
    second = job.run(f"hdfs:///user/root/{first}/output1")
    assert f"The earlier run {first} stays in HDFS" in second.stderr

    typed = ["hadoop", "jar", STREAMING_JAR, *ONE_MAPPER, "-background", "-mapper", "sleep 200"]
    reader = lab.exec(*typed, "-input", f"{second.folder[:-3]}*/output1", "-output", secrets.token_hex(4))
    try:
        third = job.run("two").folder
        assert job.stored() == {second.folder, third}
    finally:
        lab.exec("yarn", "application", "-kill", application_in(reader.stderr))


@cluster
def test_a_real_clusters_trash_is_used(hadoop_user, lab):
    trash = "<property><name>fs.trash.interval</name><value>60</value></property>"
    conf = hadoop_user.conf_with(f"sed -i 's#<configuration>#&{trash}#' core-site.xml")
    job = Job(hadoop_user, lab)

    first, second = (job.run(word, HADOOP_CONF_DIR=conf) for word in ("one", "two"))

    assert f"This run replaces {first.folder}, which is now in the trash." in second.stderr
    assert job.stored() == {second.folder}
    assert lab.read(f".Trash/Current/user/root/{first.folder}/output1/part-*") == "one\t\n"


@cluster
def test_nothing_runs_on_after_kill_9_and_the_next_run_clears_up(engine_user, lab):
    job = Job(engine_user, lab)
    job.user.write({f"{job.name}/job.toml": f'[[step]]\nmapper = "m.py {job.name}"\nreducers = 0'})
    nodemanager = ["docker", "exec", container(lab, "nodemanager"), "pgrep", "--full", f"m.py {job.name}"]

    def task_runs():
        return subprocess.run(nodemanager, capture_output=True).returncode == 0

    with job.start("hang") as process:
        said = read_until_running(process)
        eventually(task_runs, 60)
        if isinstance(engine_user, EdgeUser):
            lab.exec("bash", "-c", f"kill -9 $(cat {engine_user.home}/pid)")
        else:
            process.kill()

    eventually(lambda: not task_runs(), 60)
    assert final_state(lab, said)["finalStatus"] == "KILLED"
    # An ApplicationMaster that YARN kills leaves this behind.
    staging, name = "/tmp/hadoop-yarn/staging/root/.staging", application_in(said).replace("application", "job")
    lab.exec("hadoop", "fs", "-mkdir", "-p", f"{staging}/{name}")

    following = job.run("one")

    assert f"Cleared {run_in(said)} from HDFS" in following.stderr
    assert job.stored() == {following.folder}
    assert name not in hdfs_names(lab, staging)


@cluster
def test_a_run_that_is_still_going_is_left_alone(lab_user, lab):
    job = Job(lab_user, lab)
    with job.start("hang") as process:
        try:
            said = read_until_running(process)
            other = job.run("one")
            assert job.stored() == {run_in(said), other.folder}
            assert process.poll() is None
        finally:
            process.terminate()


@cluster
def test_a_dry_run_script_that_fails_leaves_nothing(script_user, lab):
    job = Job(script_user, lab)
    done = script_user.mrlab("run", job.name, "one", "-D", "mapreduce.job.queuename=absent", status=5)
    assert f"Deleted mrlab/{job.name}/run-" in done.stderr
    assert job.stored() == set()


def named(days_ago, job="aaaaaaaa"):
    return f"run-{time.strftime('%Y%m%d-%H%M%S', time.localtime(time.time() - days_ago * 86400))}-{job}-000000"


def test_a_run_that_never_ended_is_superseded_after_a_week():
    names = [named(2), named(9), named(9, job="bbbbbbbb")]
    superseded = RunFolder("mrlab/j", named(0)).superseded_runs(names, succeeded=False)
    assert [run.name for run in superseded] == [names[1]]


@pytest.mark.parametrize(
    ("address", "days_ago", "is_read"),
    [
        ("hdfs:///user/ann/mrlab/j/RUN/output1", 0, True),
        ("hdfs://master:8020/user/ann/mrlab/j/run-*/output1", 0, True),
        ("hdfs:///user/ann/mrlab/j/RUN", 9, False),
        ("hdfs:///user/ann/mrlab/j/run-20200101-000000-aaaaaaaa-000000/output1", 0, False),
        ("hdfs:///user/ann/mrlab/j/notes.txt", 0, False),
    ],
)
def test_a_run_of_another_job_marks_what_it_reads_even_between_its_steps(address, days_ago, is_read):
    read = RunFolder("mrlab/j", named(20))
    marks = RunFolder("mrlab/other", named(days_ago, "bbbbbbbb")).reader_marks([address.replace("RUN", read.name)])
    assert read.has_reader(mark.removeprefix("/user/ann/mrlab/j/") for mark in marks) == is_read
