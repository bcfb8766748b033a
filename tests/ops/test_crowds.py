"""Many runs: at once, and in a row."""

import pytest
from support.cluster import (
    SAMPLE_COUNTS,
    compose,
    container,
    counts_of,
    docker,
    eventually,
    finish,
    get_json,
    mrlab,
    start_mrlab,
)

from mrlab.engines.cluster.containers import BASE_SERVICES
from mrlab.testing import HadoopLab

pytestmark = [pytest.mark.cluster, pytest.mark.slow]


@pytest.fixture(scope="module")
def own_lab():
    with HadoopLab() as lab:
        yield lab


def test_two_first_runs_start_one_cluster(own_lab):
    mrlab("reset", "--yes", variables=own_lab.environment)

    processes = [start_mrlab("run", "wordcount", "--on", "lab", variables=own_lab.environment) for _ in range(2)]
    runs = [finish(process) for process in processes]

    assert [run.stdout for run in runs] == [SAMPLE_COUNTS] * 2, runs
    assert sum("Starting the lab" in run.stderr for run in runs) == 1
    assert len(compose(own_lab, "ps", "--all", "--quiet").split()) == len(BASE_SERVICES)
    assert get_json(f"{own_lab.yarn_url}/ws/v1/cluster/metrics")["clusterMetrics"]["appsSubmitted"] == 2


def test_eight_runs_at_once_each_get_their_own_answer(own_lab, tmp_path):
    texts = [f"run{number} shared\n" * (number + 1) for number in range(8)]
    processes = []
    for number, text in enumerate(texts):
        # The same name each time, as eight people would have it.
        file = tmp_path / str(number) / "input" / "words.txt"
        file.parent.mkdir(parents=True)
        file.write_text(text)
        job = "wordcount" if number < 6 else "wordcount-java"
        processes.append(start_mrlab("run", job, file, "--on", "lab", variables=own_lab.environment))

    runs = [finish(process, 900) for process in processes]

    assert [run.stdout for run in runs] == list(map(counts_of, texts)), [run.stderr for run in runs]


def memory(lab):
    """Of all the lab's processes, in kB, less the files that they map."""
    script = "cat /proc/[0-9]*/status 2>/dev/null | grep RssAnon"
    lines = "".join(docker("exec", container(lab, name), "sh", "-c", script) for name in BASE_SERVICES)
    return sum(int(line.split()[1]) for line in lines.splitlines())


def test_fifty_jobs_in_a_row(own_lab):
    readings = []
    for _ in range(5):
        for _ in range(10):
            assert own_lab.run("wordcount").text == SAMPLE_COUNTS
        readings.append(memory(own_lab))
    print("kB after each ten jobs:", readings)

    assert readings[4] < 1.1 * readings[2]

    def names(folder):
        listing = get_json(f"{own_lab.hdfs_url}/webhdfs/v1{folder}?op=LISTSTATUS&user.name=root")
        return [entry["pathSuffix"] for entry in listing["FileStatuses"]["FileStatus"]]

    def leftovers():
        script = "find /tmp /var/log/hadoop -name 'application_*' -prune"
        return docker("exec", container(own_lab, "nodemanager"), "sh", "-c", script)

    assert sum(name.startswith("run-") for name in names("/user/root/mrlab/wordcount")) == 1
    eventually(lambda: not names("/tmp/hadoop-yarn/staging/root/.staging"), 30)
    assert own_lab.exec("find", "/tmp", "-type", "f", "-not", "-path", "*/hsperfdata_*").stdout == ""
    # Tasks' folders and plain logs outlive their job by two minutes.
    eventually(lambda: not leftovers(), 200)
    for service in BASE_SERVICES:
        assert "max-size" in docker("inspect", "--format", "{{.HostConfig.LogConfig}}", container(own_lab, service))
