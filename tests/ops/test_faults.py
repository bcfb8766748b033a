"""After each fault no acknowledged file is lost, and the next job runs with no repair by hand."""

import time

import pytest
from support.cluster import HeldJob, compose, container, copy_checkout, docker, eventually, mrlab, run_wordcount, store

from mrlab.engines.cluster.containers import BASE_SERVICES, DAEMONS
from mrlab.testing import HadoopLab

pytestmark = pytest.mark.cluster
slow = pytest.mark.slow

# Longer than it takes Hadoop to give a node up for dead.
SLEEP_SECONDS = 25


@pytest.fixture(scope="module")
def own_lab():
    with HadoopLab() as lab:
        yield lab


@pytest.fixture
def lab(own_lab):
    """Every test here ends with the same two checks."""
    own_lab.cluster.ensure_running()
    assert_kept = store(own_lab)
    yield own_lab
    run_wordcount(own_lab)
    assert_kept()


def kill_jvm(lab, service):
    """Docker starts the container again after this, which it does not after `docker kill`."""
    daemon = docker("exec", container(lab, service), "pgrep", "--oldest", "java").strip()
    docker("exec", container(lab, service), "kill", "-9", daemon, check=False)


@slow
@pytest.mark.parametrize("service", BASE_SERVICES)
def test_kill_when_idle(lab, service):
    compose(lab, "kill", service)

    status = mrlab("status", variables=lab.environment, status=1).stdout

    assert f"{service} was killed.\n  Run `mrlab up`." in status


@slow
@pytest.mark.parametrize("service", DAEMONS)
def test_a_run_right_after_a_daemon_died(lab, service):
    kill_jvm(lab, service)

    run_wordcount(lab)


@slow
@pytest.mark.parametrize("service", DAEMONS)
def test_kill_in_mid_job(lab, service, tmp_path):
    job = HeldJob(lab, tmp_path)
    job.wait_for_mapper()

    kill_jvm(lab, service)
    job.release()

    job.assert_right_or_clearly_failed()


@slow
def test_a_nodemanager_that_runs_on_without_heartbeats(lab):
    docker("exec", container(lab, "nodemanager"), "pkill", "-STOP", "--oldest", "java")
    restarts = lab.cluster.containers()["nodemanager"].restarts

    eventually(lambda: lab.cluster.containers()["nodemanager"].restarts > restarts, 60)


@slow
def test_kill_for_good_in_mid_job(lab, tmp_path):
    job = HeldJob(lab, tmp_path)
    job.wait_for_mapper()

    compose(lab, "kill", "namenode")
    job.release()

    assert "namenode was killed" in job.assert_right_or_clearly_failed().stderr


def test_kill_all_in_mid_job(lab, tmp_path):
    job = HeldJob(lab, tmp_path)
    job.wait_for_mapper()

    compose(lab, "kill")

    assert "The lab is not running" in job.assert_right_or_clearly_failed().stderr


@slow
def test_kill_all_when_idle(lab):
    compose(lab, "kill")

    assert mrlab("status", variables=lab.environment, status=1).stdout.startswith("The lab is not running.")


@slow
@pytest.mark.parametrize("services", [*([name] for name in BASE_SERVICES), []], ids=[*BASE_SERVICES, "all"])
def test_compose_restart(lab, services):
    before = lab.cluster.containers()

    compose(lab, "restart", *services)

    after = lab.cluster.containers()
    assert all(after[name].started > before[name].started for name in services or BASE_SERVICES)


@slow
def test_a_new_namespace_cuts_the_daemons_off(lab):
    docker("restart", container(lab, "network"))

    assert not lab.cluster.containers().healthy


@slow
def test_compose_down_and_up(lab):
    compose(lab, "down")
    compose(lab, "up", "--wait")

    assert lab.cluster.problems() == []


@slow
def test_pause_and_resume_in_mid_job(lab, tmp_path):
    job = HeldJob(lab, tmp_path)
    job.wait_for_mapper()

    compose(lab, "pause")
    time.sleep(SLEEP_SECONDS)
    compose(lab, "unpause")
    job.release()

    job.assert_right_or_clearly_failed()


@slow
def test_left_paused(lab):
    compose(lab, "pause")
    time.sleep(SLEEP_SECONDS)

    assert "namenode is paused" in mrlab("status", variables=lab.environment, status=1).stdout


@slow
def test_the_image_is_rebuilt_only_when_its_files_differ(lab, tmp_path):
    """The clone is newer than the image, as it is for a student who got the image from `docker load`."""
    clone = copy_checkout(tmp_path)
    variables = {**lab.environment, "MRLAB_IMAGE": lab.project, "PYTHONPATH": str(clone / "src")}
    docker("tag", lab.environment["MRLAB_IMAGE"], lab.project)
    try:
        (clone / "hadoop/.DS_Store").write_text("litter")
        assert "Building" not in mrlab("up", variables=variables).stderr

        with (clone / "hadoop/conf/core-site.xml").open("a") as file:
            file.write("<!-- edited -->\n")
        assert "Building the image again" in mrlab("up", variables=variables).stderr
        assert "edited" in lab.exec("cat", "/opt/hadoop/etc/hadoop/core-site.xml").stdout
    finally:
        mrlab("up", variables=lab.environment)
        docker("rmi", lab.project)
