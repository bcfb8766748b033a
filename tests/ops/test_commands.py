"""mrlab up, down, status, shell and reset."""

import os
import pty
import shutil

import pytest
from support.cluster import HeldJob, compose, docker, eventually, finish, mrlab, path_with, store

from mrlab.engines.cluster import Lab
from mrlab.engines.cluster.containers import BASE_SERVICES
from mrlab.testing import HadoopLab

pytestmark = pytest.mark.cluster


def test_status_shows_the_daemons_hdfs_the_jobs_and_the_links(lab, tmp_path):
    job = HeldJob(lab, tmp_path)
    job.wait_for_mapper()

    rows = [line.split() for line in mrlab("status", variables=lab.environment).stdout.splitlines()]

    job.release()
    assert finish(job.process).stdout == job.expected
    assert rows[: len(BASE_SERVICES)] == [[service, "running"] for service in BASE_SERVICES]
    assert ["Safe", "mode", "off"] in rows
    assert ["Running", "jobs", "1"] in rows
    assert ["YARN", lab.yarn_url] in rows
    assert any(row[:2] == ["HDFS", "space"] and row[-1] == "free" for row in rows)
    assert any(row and row[0].startswith("application_") and row[1] == "RUNNING" for row in rows)


def test_a_healthy_lab_costs_one_docker_call_and_is_used_on_its_own_ports(lab, tmp_path):
    eventually(lambda: lab.cluster.containers().healthy, 60)
    path = path_with(tmp_path / "bin")
    (tmp_path / "bin/docker").write_text(
        f'#!/bin/sh\necho "$1" >>{tmp_path}/calls\nexec {shutil.which("docker")} "$@"\n'
    )
    (tmp_path / "bin/docker").chmod(0o755)
    cluster = Lab({**lab.environment, "MRLAB_PORT_PREFIX": "", "PATH": path})

    cluster.ensure_running()
    urls = (cluster.yarn_url, cluster.hdfs_url, cluster.history_url)

    assert (tmp_path / "calls").read_text() == "container\n"
    prefix = lab.environment["MRLAB_PORT_PREFIX"]
    assert urls == tuple(f"http://localhost:{prefix}{port}" for port in ("088", "070", "888"))


def test_shell_works_in_the_current_folder_as_its_user(lab, tmp_path):
    folder = tmp_path / 'my: "文件", too'
    folder.mkdir()
    (folder / "in.txt").write_text("from the host")
    script = "hadoop fs -put -f in.txt shell.txt && cat >written.txt; exit 3"

    with (folder / "in.txt").open() as stdin:
        mrlab("shell", "sh", "-c", script, variables=lab.environment, cwd=folder, stdin=stdin, status=3)

    assert lab.read("shell.txt") == (folder / "written.txt").read_text() == "from the host"
    assert (folder / "written.txt").stat().st_uid == os.getuid()
    assert len(docker("ps", "--all", "--quiet", "--filter", f"volume={lab.project}_logs").split()) == 2


def answering(answer, *words, **options):
    keyboard, terminal = pty.openpty()
    with open(keyboard, "w") as typing, open(terminal) as stdin:
        print(answer, file=typing, flush=True)
        return mrlab(*words, stdin=stdin, **options)


def test_down_keeps_the_data_and_reset_asks_before_it_deletes():
    with HadoopLab() as lab:
        assert_kept = store(lab)

        mrlab("down", variables=lab.environment)
        assert compose(lab, "ps", "--all", "--quiet") == ""
        status = mrlab("status", variables=lab.environment, status=1).stdout
        assert status == "The lab is not running.\n  Start it with `mrlab up`.\n"
        assert "Add --yes" in mrlab("reset", variables=lab.environment, status=2).stderr
        assert "Delete every file" in answering("n", "reset", variables=lab.environment, status=1).stderr
        assert lab.yarn_url in mrlab("up", variables=lab.environment).stdout
        assert_kept()

        answering("y", "reset", variables=lab.environment)
        assert lab.project not in docker("volume", "ls")


@pytest.mark.slow
def test_safe_mode_is_explained_and_the_named_command_ends_it():
    with HadoopLab() as lab:
        lab.exec("hdfs", "dfsadmin", "-safemode", "enter")

        failed = mrlab("run", "wordcount", "--on", "lab", variables=lab.environment, status=1).stderr
        status = mrlab("status", variables=lab.environment, status=1).stdout

        for said in (failed, status):
            assert "safe mode was turned on by hand" in said
            assert "`mrlab shell hdfs dfsadmin -safemode leave`" in said
        mrlab("shell", "hdfs", "dfsadmin", "-safemode", "leave", variables=lab.environment)
        mrlab("status", variables=lab.environment)
