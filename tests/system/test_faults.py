"""After each fault no acknowledged file is lost, and the next job runs with no repair by hand.

CI runs one case of each kind of fault. The other cases are marked as slow.
"""

import time

import pytest
from support.cluster import (
    HeldJob,
    compose,
    container,
    container_ids,
    copy_checkout,
    docker,
    eventually,
    mrlab,
    run_wordcount,
    store,
    write_file,
)

from mrlab.lab.containers import BASE_SERVICES, DAEMONS
from mrlab.lab.health import find_problems
from mrlab.lab.lifecycle import ensure_running
from mrlab.testing import HadoopLab
from mrlab.watcher import Watcher

pytestmark = pytest.mark.cluster
slow = pytest.mark.slow

# Longer than it takes Hadoop to give a node up for dead.
SLEEP_SECONDS = 25


def cases(names, in_ci):
    return [pytest.param(name, marks=() if name in in_ci else slow) for name in names]


@pytest.fixture(scope="module")
def own_lab():
    with HadoopLab() as lab:
        yield lab
    # The last test builds an image of this name.
    docker("rmi", lab.project, check=False)


@pytest.fixture
def lab(own_lab):
    """Every test here ends with the same two checks."""
    ensure_running(own_lab.cluster, Watcher())
    assert_kept = store(own_lab)
    yield own_lab
    run_wordcount(own_lab)
    assert_kept()


def kill_jvm(lab, service):
    """Docker starts the container again after this, which it does not after `docker kill`."""
    daemon = docker("exec", container(lab, service), "pgrep", "--oldest", "java").strip()
    docker("exec", container(lab, service), "kill", "-9", daemon, check=False)


@pytest.mark.parametrize("service", cases(BASE_SERVICES, in_ci=["datanode"]))
def test_kill_when_idle(lab, service):
    compose(lab, "kill", service)

    status = mrlab("status", variables=lab.environment, status=1).stdout

    assert f"{service} was killed.\n  Run `mrlab up`." in status


@pytest.mark.parametrize("service", cases(DAEMONS, in_ci=["namenode"]))
def test_a_run_right_after_a_daemon_died(lab, service):
    kill_jvm(lab, service)

    run_wordcount(lab)


def test_a_crashed_datanode_is_a_problem_until_it_takes_files_again(lab):
    restarts = lab.cluster.containers()["datanode"].restarts

    kill_jvm(lab, "datanode")
    eventually(lambda: lab.cluster.containers()["datanode"].restarts > restarts and not find_problems(lab.cluster))

    write_file(lab, "/after-the-crash", "kept\n")
    assert lab.read_bytes("/after-the-crash") == b"kept\n"


@pytest.mark.parametrize(
    "service", cases(["namenode", "datanode", "nodemanager", "historyserver"], in_ci=["nodemanager"])
)
def test_a_job_survives_a_daemon_that_dies(lab, service, tmp_path):
    job = HeldJob(lab, tmp_path)
    job.wait_for_mapper()
    restarts = lab.cluster.containers()[service].restarts

    kill_jvm(lab, service)
    eventually(lambda: lab.cluster.containers()[service].restarts > restarts and not find_problems(lab.cluster))
    job.release()

    job.assert_right()


def test_a_job_is_lost_with_the_resourcemanager(lab, tmp_path):
    job = HeldJob(lab, tmp_path)
    job.wait_for_mapper()

    kill_jvm(lab, "resourcemanager")

    job.assert_failed("resourcemanager restarted while it ran|The ResourceManager was restarted")


def test_a_nodemanager_that_runs_on_without_heartbeats(lab):
    restarts = lab.cluster.containers()["nodemanager"].restarts

    docker("exec", container(lab, "nodemanager"), "pkill", "-STOP", "--oldest", "java")

    eventually(lambda: lab.cluster.containers()["nodemanager"].restarts > restarts)


@slow
def test_kill_for_good_in_mid_job(lab, tmp_path):
    job = HeldJob(lab, tmp_path)
    job.wait_for_mapper()

    compose(lab, "kill", "namenode")
    job.release()

    job.assert_failed("namenode was killed")


def test_kill_all_in_mid_job(lab, tmp_path):
    job = HeldJob(lab, tmp_path)
    job.wait_for_mapper()

    compose(lab, "kill")

    job.assert_failed("The lab is not running")


@slow
def test_kill_all_when_idle(lab):
    compose(lab, "kill")

    assert mrlab("status", variables=lab.environment, status=1).stdout.startswith("The lab is not running.")


@pytest.mark.parametrize("which", cases([*BASE_SERVICES, "all"], in_ci=["all"]))
def test_compose_restart(lab, which):
    services = BASE_SERVICES if which == "all" else [which]
    before = lab.cluster.containers()

    compose(lab, "restart", *services)

    after = lab.cluster.containers()
    assert all(after[name].started > before[name].started for name in services)


@slow
def test_a_new_namespace_cuts_the_daemons_off(lab):
    docker("restart", container(lab, "network"))

    assert not lab.cluster.containers().healthy


def test_compose_down_and_up(lab):
    compose(lab, "down")
    compose(lab, "up", "--wait")

    assert find_problems(lab.cluster) == []


def test_pause_and_resume_in_mid_job(lab, tmp_path):
    job = HeldJob(lab, tmp_path)
    job.wait_for_mapper()

    compose(lab, "pause")
    time.sleep(SLEEP_SECONDS)
    compose(lab, "unpause")
    job.release()

    job.assert_right()


@slow
def test_left_paused(lab):
    compose(lab, "pause")
    time.sleep(SLEEP_SECONDS)

    assert "namenode is paused" in mrlab("status", variables=lab.environment, status=1).stdout


def test_a_second_checkout_rebuilds_only_if_it_differs_and_waits_for_an_idle_lab(lab, tmp_path):
    """The clone is newer than the image, as it is for a student who got the image from `docker load`."""
    clone = copy_checkout(tmp_path / "second")
    variables = {**lab.environment, "COMPOSE_FILE": "", "MRLAB_IMAGE": lab.project, "PYTHONPATH": str(clone / "src")}
    docker("tag", lab.environment["MRLAB_IMAGE"], lab.project)
    job = HeldJob(lab, tmp_path)
    job.wait_for_mapper()
    before = container_ids(lab)

    (clone / "hadoop/.DS_Store").write_text("litter")
    assert "Building" not in mrlab("up", variables=variables).stderr
    with (clone / "hadoop/conf/core-site.xml").open("a") as file:
        file.write("<!-- edited -->\n")
    said = mrlab("up", variables=variables).stderr

    assert "Building the image again" in said
    assert "The lab is in use (application_" in said
    assert container_ids(lab) == before
    job.release()
    job.assert_right()

    eventually(lambda: "in use" not in mrlab("up", variables=variables).stderr)

    assert not container_ids(lab) & before
    assert "edited" in lab.exec("cat", "/opt/hadoop/etc/hadoop/core-site.xml").stdout
    assert str(clone) in docker("inspect", "--format", "{{.Mounts}}", container(lab, "client"))
