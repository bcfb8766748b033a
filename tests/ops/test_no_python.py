"""The run scripts on a host that has Docker and no Python."""

import pytest
from support.cluster import (
    SAMPLE_COUNTS,
    compose,
    copy_checkout,
    docker,
    get_json,
    path_with,
    run,
    store,
)

from mrlab.testing import HadoopLab

pytestmark = pytest.mark.cluster


@pytest.fixture(scope="module")
def lab():
    with HadoopLab() as lab:
        yield lab
        docker("volume", "rm", "--force", f"{lab.project}-launcher")


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    return copy_checkout(tmp_path_factory.mktemp("no-python") / "my 实验")


@pytest.fixture
def script(lab, clone, tmp_path):
    """Runs one of run/'s scripts in the folder `here`."""
    path = path_with(tmp_path / "bin", "bash", "docker", "dirname", "id", "sed", "sleep")
    (tmp_path / "here").mkdir()

    def run_script(name, *words, status=0):
        variables = {**lab.environment, "PATH": path}
        return run(clone / "run" / name, *words, variables=variables, cwd=tmp_path / "here", status=status)

    return run_script


def test_bash_starts_the_cluster_and_the_job_runs_on_yarn(lab, clone, script):
    script("mrlab", "down")
    assert compose(lab, "ps", "--all", "--quiet") == ""

    done = script("wordcount.sh")

    assert done.stdout == SAMPLE_COUNTS
    assert "mrlab runs in a container" in done.stderr
    assert f"{lab.yarn_url}/proxy/application_" in done.stderr
    assert get_json(f"{lab.yarn_url}/ws/v1/cluster/metrics")["clusterMetrics"]["appsSubmitted"] == 1
    assert not (clone / ".venv").exists()


def test_paths_outside_the_current_folder_work(script, tmp_path):
    for folder in ("数据 a,b", "results"):
        (tmp_path / folder).mkdir()
    (tmp_path / "数据 a,b/far.txt").write_text("far far\n")
    (tmp_path / "here/near.txt").write_text("near\n")

    script("wordcount.sh", "near.txt", "../数据 a,b/far.txt", "--on=local", "--output", tmp_path / "results/counts")

    assert (tmp_path / "results/counts/part-00000").read_text() == "far\t2\nnear\t1\n"


def test_what_cannot_work_is_explained(script):
    assert "cannot write in /usr" in script("wordcount.sh", "--output", "/usr/counts", status=2).stderr
    assert "--on hadoop needs Python" in script("wordcount.sh", "--on", "hadoop", status=2).stderr
    assert "Add --yes" in script("mrlab", "reset", status=2).stderr


@pytest.mark.slow
def test_the_clusters_commands(lab, script, tmp_path):
    assert "2 live" in script("mrlab", "up", "--workers", "2").stdout
    assert_kept = store(lab)
    assert "keeps its 2 workers" in script("mrlab", "up", "--workers=1", status=1).stderr
    script("mrlab", "down")
    assert "not running" in script("mrlab", "status", status=1).stderr

    script("mrlab", "shell", "hadoop", "fs", "-get", "kept-*", ".")

    assert_kept()
    assert len(list(tmp_path.glob("here/kept-*"))) == 1
    assert "2 live" in script("mrlab", "status").stdout
    script("mrlab", "reset", "--yes")
    assert f"{lab.project}_" not in docker("volume", "ls")
