"""mrlab up, down, status, shell and reset."""

import os
import re
import shutil

import pytest
from support.cluster import HDFS_PAGE, HeldJob, docker, eventually, finish, mrlab, path_with, store, volume_of, volumes
from support.labs import lab_with_a_taken_port

from mrlab.lab import Lab
from mrlab.lab.containers import BASE_SERVICES
from mrlab.lab.lifecycle import ensure_running
from mrlab.testing import HadoopLab
from mrlab.watcher import Watcher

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

    ensure_running(cluster, Watcher())
    urls = (cluster.yarn_url, cluster.hdfs_url, cluster.history_url)

    assert (tmp_path / "calls").read_text() == "container\n"
    prefix = lab.environment["MRLAB_PORT_PREFIX"]
    assert urls == tuple(f"http://localhost:{prefix}{port}" for port in ("088", HDFS_PAGE, "888"))


def test_shell_works_in_the_current_folder_as_its_user(lab, tmp_path):
    folder = tmp_path / 'my: "文件", too'
    folder.mkdir()
    (folder / "in.txt").write_text("from the host")
    script = "hadoop fs -put -f in.txt shell.txt && cat >written.txt; exit 3"

    with (folder / "in.txt").open() as stdin:
        mrlab("shell", "sh", "-c", script, variables=lab.environment, cwd=folder, stdin=stdin, status=3)

    assert lab.read("shell.txt") == (folder / "written.txt").read_text() == "from the host"
    assert (folder / "written.txt").stat().st_uid == os.getuid()
    assert len(docker("ps", "--all", "--quiet", "--filter", f"volume={volume_of(lab, 'logs')}").split()) == 2


def answering(answer, *words, **options):
    keyboard, terminal = os.openpty()
    with open(keyboard, "w") as typing, open(terminal) as stdin:
        print(answer, file=typing, flush=True)
        return mrlab(*words, stdin=stdin, **options)


def test_down_keeps_the_data_and_the_choices_and_reset_asks_before_it_deletes():
    with lab_with_a_taken_port(61) as lab:
        variables = {**lab.environment, "MRLAB_PORT_PREFIX": ""}
        first = mrlab("up", "--ide", variables={**variables, "MRLAB_IDE_PORT": "62000"})
        lab.port_holder.close()
        assert "From now on the lab's ports begin with 62" in first.stderr
        assert re.findall(r"\w+://localhost:(\d+)", first.stdout) == ["62088", f"62{HDFS_PAGE}", "62888", "62000"]
        assert_kept = store(lab)

        mrlab("down", variables=variables)
        assert lab.project not in docker("ps", "--all")
        status = mrlab("status", variables=variables, status=1).stdout
        assert status == "The lab is not running.\n  Start it with `mrlab up`.\n"
        assert "Add --yes" in mrlab("reset", variables=variables, status=2).stderr
        assert "Delete every file" in answering("n", "reset", variables=variables, status=1).stderr
        # This is how `mrlab run` starts the lab.
        ensure_running(Lab(variables), Watcher())
        assert mrlab("status", variables=variables).stdout.endswith(first.stdout)
        assert_kept()

        answering("y", "reset", variables=variables)
        assert volumes(lab) == {"home", "hadoop-folder", "ide-port", "port-prefix"}


@pytest.mark.slow
def test_a_port_that_only_docker_knows_to_be_taken_moves_the_lab(monkeypatch):
    monkeypatch.setattr("mrlab.lab.ports.is_free", lambda port: True)
    with lab_with_a_taken_port(61) as lab:
        ensure_running(Lab({**lab.environment, "MRLAB_PORT_PREFIX": ""}), Watcher())

        assert lab.yarn_url == "http://localhost:62088"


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
