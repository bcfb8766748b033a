"""Many runs: at once, and in a row."""

import re

import pytest
import urllib3
from support.cluster import (
    SAMPLE_COUNTS,
    container,
    counts_of,
    docker,
    eventually,
    finish,
    names_in,
    start_mrlab,
    webhdfs,
)

from mrlab.lab.containers import BASE_SERVICES
from mrlab.testing import HadoopLab

pytestmark = pytest.mark.cluster


@pytest.mark.timeout(1000)
@pytest.mark.parametrize("count", [4, pytest.param(8, marks=pytest.mark.slow)])
def test_runs_at_once_each_get_their_own_answer(lab, tmp_path, count):
    texts = [f"run{number} shared\n" * (number + 1) for number in range(count)]
    processes = []
    for number, text in enumerate(texts):
        # The same name each time, as several people would have it.
        file = tmp_path / str(number) / "input" / "words.txt"
        file.parent.mkdir(parents=True)
        file.write_text(text)
        job = "wordcount-java" if number % 4 == 3 else "wordcount"
        processes.append(start_mrlab("run", job, file, "--on", "lab", variables=lab.environment))

    runs = [finish(process, 900) for process in processes]

    assert [run.stdout for run in runs] == list(map(counts_of, texts)), [run.stderr for run in runs]


def memory(lab):
    """Of all the lab's processes, in kB, less the files that they map."""
    script = "cat /proc/[0-9]*/status 2>/dev/null | grep RssAnon"
    lines = "".join(docker("exec", container(lab, name), "sh", "-c", script) for name in BASE_SERVICES)
    return sum(int(line.split()[1]) for line in lines.splitlines())


def runs_in_hdfs(lab):
    return {name for name in names_in(lab, "/user/root/mrlab/wordcount") if name.startswith("run-")}


def scratch_files(lab):
    # A JVM's performance data and a resident's record belong to no job.
    find = "find /tmp -type f -not -path '*/hsperf*' -not -path '/tmp/mrlab-resident-*/record'"
    in_submitter = docker("exec", container(lab, "submitter"), "sh", "-c", find)
    staging = "/tmp/hadoop-yarn/staging/root/.staging"
    in_hdfs = urllib3.request("GET", webhdfs(lab, staging, "LISTSTATUS"), timeout=60).data.decode()
    return {*in_submitter.splitlines(), *re.findall(r"job_\d+_\d+", in_hdfs)}


def test_runs_in_a_row_leave_nothing_behind(lab):
    of_other_tests = scratch_files(lab)

    assert lab.run("wordcount").text == SAMPLE_COUNTS
    after_one = runs_in_hdfs(lab)
    assert lab.run("wordcount").text == SAMPLE_COUNTS

    assert len(runs_in_hdfs(lab) - after_one) == 1
    assert len(runs_in_hdfs(lab)) <= len(after_one)
    eventually(lambda: scratch_files(lab) <= of_other_tests)


@pytest.fixture
def own_lab():
    with HadoopLab() as lab:
        yield lab


@pytest.mark.slow
@pytest.mark.timeout(1800)
def test_fifty_jobs_in_a_row(own_lab):
    readings = []
    for _ in range(5):
        for _ in range(10):
            assert own_lab.run("wordcount").text == SAMPLE_COUNTS
        readings.append(memory(own_lab))
    print("kB after each ten jobs:", readings)

    assert readings[4] < 1.1 * readings[2]

    def leftovers():
        script = "find /tmp /var/log/hadoop -name 'application_*' -prune"
        return docker("exec", container(own_lab, "nodemanager"), "sh", "-c", script)

    assert len(runs_in_hdfs(own_lab)) == 1
    # Tasks' folders and plain logs outlive their job by two minutes.
    eventually(lambda: not leftovers() and not scratch_files(own_lab), 200)
    for service in BASE_SERVICES:
        assert "max-size" in docker("inspect", "--format", "{{.HostConfig.LogConfig}}", container(own_lab, service))
