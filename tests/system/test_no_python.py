"""The run scripts on a host that has Docker and no Python."""

import shutil

import pytest
import urllib3
from support.cluster import (
    SAMPLE_COUNTS,
    HeldJob,
    container,
    container_ids,
    copy_checkout,
    docker,
    eventually,
    get_json,
    mrlab,
    path_without_python,
    run,
    store,
    volumes,
)
from support.labs import ANN, BOB, ide_variables, lab_with_a_taken_port, pretend_accounts, write_command

from mrlab.lab import Lab
from mrlab.lab.lifecycle import ensure_running
from mrlab.watcher import Watcher

pytestmark = pytest.mark.cluster

# Each job fails as soon as its code is loaded, with a list of the host's files that it can see.
LOOKING_DRIVER = """
import java.io.File;
public class Look {
  public static void main(String[] args) {
    String seen = "";
    for (String path : new String[] {"PRIVATE", "/lab/pyproject.toml"}) {
      if (new File(path).exists()) seen += path;
    }
    throw new IllegalStateException("sees [" + seen + "] as " + System.getProperty("user.name"));
  }
}
"""
LOOKING_MRJOB = """
import os
from mrjob.job import MRJob
seen = "".join(path for path in ["PRIVATE", "/lab/pyproject.toml"] if os.path.exists(path))
class Look(MRJob):
    def steps(self):
        raise ValueError("sees [" + seen + "]")
if __name__ == "__main__":
    Look.run()
"""


@pytest.fixture(scope="module")
def lab():
    with lab_with_a_taken_port(63) as lab:
        yield lab


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    return copy_checkout(tmp_path_factory.mktemp("no-python") / "my 实验")


@pytest.fixture
def script(lab, clone, tmp_path):
    """Runs one of run/'s scripts in the folder `here`, with no settings, on a machine that other people use too."""
    path = path_without_python(tmp_path / "bin")
    pretend_accounts(tmp_path / "bin", [ANN, BOB])
    write_command(tmp_path / "bin", "docker", f'echo "$@" >>{tmp_path}/calls\nexec {shutil.which("docker")} "$@"')
    (tmp_path / "here").mkdir()

    def run_script(name, *words, status=0, **settings):
        variables = {**lab.environment, "PATH": path, "MRLAB_PORT_PREFIX": "", "MRLAB_KEY": "", **settings}
        return run(clone / "run" / name, *words, variables=variables, cwd=tmp_path / "here", status=status)

    return run_script


def test_bash_starts_the_cluster_on_free_ports_with_a_key_and_the_job_runs_on_yarn(lab, clone, script, tmp_path):
    done = script("wordcount.sh")
    lab.port_holder.close()

    assert done.stdout == SAMPLE_COUNTS
    assert "mrlab runs in a container" in done.stderr
    assert "Port 63070 is taken or reserved. From now on the lab's ports begin with 64." in done.stderr
    key = lab.cluster.settings.key
    assert f"http://localhost:64088/key/{key}/proxy/application_" in done.stderr
    assert get_json(f"{lab.yarn_url}/ws/v1/cluster/metrics")["clusterMetrics"]["appsSubmitted"] == 1
    assert not (clone / ".venv").exists()

    assert "The lab has a key" in script("mrlab", "up", "--ide", status=1).stderr
    assert f"http://localhost:64070/key/{key}" in script("mrlab", "status").stdout
    assert urllib3.request("GET", "http://localhost:64070").status == 403
    assert key not in (tmp_path / "calls").read_text()


def test_paths_outside_the_current_folder_work(script, tmp_path):
    for folder in ("数据 a,b", "results"):
        (tmp_path / folder).mkdir()
    (tmp_path / "数据 a,b/far.txt").write_text("far far\n")
    (tmp_path / "here/near.txt").write_text("near\n")

    script("wordcount.sh", "near.txt", "../数据 a,b/far.txt", "--on=local", "--output", tmp_path / "results/counts")

    assert (tmp_path / "results/counts/part-00000").read_text() == "far\t2\nnear\t1\n"


@pytest.mark.parametrize(
    ("links", "output"),
    [
        pytest.param({"here/link": "{tmp}/far/real"}, "link/counts", id="from-here"),
        pytest.param({"beside": "far/real"}, "{tmp}/beside/counts", id="absolute"),
        pytest.param({"here/a": "../other/b", "other/b": "../far/real"}, "a/counts", id="chain"),
        pytest.param({"here/link": "../far/real/counts"}, "link", id="to-a-new-folder"),
        pytest.param({"here/link": "../far/real"}, "link/../real/counts", id="and-up"),
    ],
)
def test_output_through_a_symbolic_link_is_kept(script, tmp_path, links, output):
    for folder in ("far/real", "other"):
        (tmp_path / folder).mkdir(parents=True)
    for link, target in links.items():
        (tmp_path / link).symlink_to(target.format(tmp=tmp_path))

    script("wordcount.sh", "--on", "local", f"--output={output.format(tmp=tmp_path)}")

    assert (tmp_path / "far/real/counts/part-00000").read_text() == SAMPLE_COUNTS


def test_an_input_that_is_a_symbolic_link_is_read(script, tmp_path):
    (tmp_path / "far").mkdir()
    (tmp_path / "far/words.txt").write_text("far far\n")
    (tmp_path / "here/in.txt").symlink_to("../far/words.txt")

    assert script("wordcount.sh", "in.txt", "--on", "local").stdout == "far\t2\n"


@pytest.mark.parametrize("python", [True, False], ids=["python", "no-python"])
@pytest.mark.parametrize(
    ("name", "program", "report"),
    [("Look.java", LOOKING_DRIVER, "sees [] as root"), ("job.py", LOOKING_MRJOB, "sees []")],
    ids=["java", "mrjob"],
)
def test_a_job_on_the_lab_sees_none_of_the_hosts_files(lab, script, tmp_path, python, name, program, report):
    private = tmp_path / "private.txt"
    private.write_text("mine\n")
    (tmp_path / "here/look").mkdir()
    (tmp_path / "here/look" / name).write_text(program.replace("PRIVATE", str(private)))
    if name.endswith(".java"):
        (tmp_path / "here/look/job.toml").write_text('[[step]]\njava = "Look.java"\nmain = "Look"\n')
    words = ["run", "./look", private, "--on", "lab"]

    if python:
        failed = mrlab(*words, variables=lab.environment, cwd=tmp_path / "here", status=1)
    else:
        failed = script("mrlab", *words, status=1)

    assert report in failed.stderr


def test_a_dry_run_works_for_either_cluster(script):
    for engine in ("lab", "hadoop"):
        assert "hadoop jar" in script("mrjob-wordcount.sh", "--dry-run", "--on", engine).stdout


def test_what_cannot_work_is_explained(script):
    assert (
        "Read-only file system" in script("wordcount.sh", "--on", "local", "--output", "/usr/counts", status=1).stderr
    )
    assert "--on hadoop needs Python" in script("wordcount.sh", "--on", "hadoop", status=2).stderr
    assert "--workers" in script("mrlab", "up", "--workers", "9", status=2).stderr
    assert "Add --yes" in script("mrlab", "reset", status=2).stderr


@pytest.mark.slow
def test_the_clusters_commands(lab, clone, script, tmp_path):
    settings = {"MRLAB_KEY": "none", "MRLAB_IDE_PORT": ide_variables(lab)["MRLAB_IDE_PORT"]}
    ide_address = f"hdfs://localhost:{settings['MRLAB_IDE_PORT']}"
    ensure_running(Lab({**lab.environment, "MRLAB_PORT_PREFIX": "", "MRLAB_KEY": "0" * 16}), Watcher())
    job = HeldJob(lab, tmp_path)
    job.wait_for_mapper()
    assert_kept = store(lab)
    before = container_ids(lab)

    # Giving up the key replaces the containers, which has to wait for the job.
    assert "The lab is in use (application_" in script("mrlab", "up", **settings).stderr
    assert container_ids(lab) == before
    job.release()
    job.assert_right()
    eventually(lambda: "in use" not in script("mrlab", "up", "--workers", "2", **settings).stderr)
    assert not container_ids(lab) & before
    assert str(clone) in docker("inspect", "--format", "{{.Mounts}}", container(lab, "client"))

    assert "keeps its 2 workers" in script("mrlab", "up", "--workers=1", "--ide", status=1, **settings).stderr
    script("mrlab", "down")
    assert lab.project not in docker("ps", "--all")
    assert "not running" in script("mrlab", "status", status=1).stderr

    script("mrlab", "shell", "hadoop", "fs", "-get", "/user/root/kept-*", ".", MRLAB_KEY="none")

    assert_kept()
    assert len(list(tmp_path.glob("here/kept-*"))) == 1
    status = script("mrlab", "status").stdout
    assert "2 live" in status
    assert ide_address in status
    assert "http://localhost:64088" in status
    script("mrlab", "reset", "--yes")
    assert volumes(lab) == {"home", "hadoop-folder", "ide-port", "port-prefix"}
