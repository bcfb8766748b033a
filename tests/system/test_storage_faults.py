"""Volumes that are half made, deleted or full."""

import json

import pytest
from support.cluster import (
    SAMPLE_COUNTS,
    compose,
    container,
    docker,
    eventually,
    finish,
    get_json,
    in_volume,
    mrlab,
    names_in,
    run_wordcount,
    start_mrlab,
    store,
    volume_of,
    volumes,
    write_file,
)
from support.labs import UnstartedLab

from mrlab.lab.containers import BASE_SERVICES
from mrlab.lab.health import find_problems
from mrlab.lab.lifecycle import ensure_running
from mrlab.testing import HadoopLab
from mrlab.watcher import Watcher

pytestmark = pytest.mark.cluster

# Each service's folder, and the small disk that it gets. The disks are in memory, so the real one never fills.
FOLDERS = {"namenode": "/data/namenode", "datanode": "/data/datanode", "nodemanager": "/tmp/hadoop-hadoop"}
DISKS = {"namenode": "hdfs", "datanode": "hdfs", "nodemanager": "tasks"}
MEGABYTES = {"hdfs": 1000, "tasks": 2500}


@pytest.fixture(scope="module")
def own_lab():
    with UnstartedLab() as lab:
        yield lab


def delete_volume(lab, volume):
    mrlab("down", variables=lab.environment)
    docker("volume", "rm", volume_of(lab, volume))


def blocks(lab):
    return in_volume(lab, "datanode", "find . -name 'blk_*' | sort")


def test_two_first_runs_start_one_cluster_after_a_start_that_was_interrupted_while_it_formatted(own_lab):
    compose(own_lab, "up", "--detach", "network")
    # When this script ends, the container's other processes are killed.
    script = "/opt/hadoop/libexec/start namenode & until [ -d /data/namenode/*/current ]; do sleep 0.005; done"
    compose(own_lab, "run", "--rm", "--no-deps", "--no-TTY", "namenode", "sh", "-c", script)
    assert in_volume(own_lab, "namenode", "ls") == "name.new\n"
    compose(own_lab, "rm", "--stop", "--force", "network")

    processes = [start_mrlab("run", "wordcount", "--on", "lab", variables=own_lab.environment) for _ in range(2)]
    runs = [finish(process) for process in processes]

    assert [run.stdout for run in runs] == [SAMPLE_COUNTS] * 2, runs
    assert sum("Starting the lab" in run.stderr for run in runs) == 1
    assert len(compose(own_lab, "ps", "--all", "--quiet").split()) == len(BASE_SERVICES)
    assert get_json(f"{own_lab.yarn_url}/ws/v1/cluster/metrics")["clusterMetrics"]["appsSubmitted"] == 2


def test_without_the_datanodes_volume_the_loss_is_explained(own_lab):
    ensure_running(own_lab.cluster, Watcher())
    write_file(own_lab, "/user/root/lost.txt", "gone")
    delete_volume(own_lab, "datanode")

    run_wordcount(own_lab)

    status = mrlab("status", variables=own_lab.environment, status=1).stdout
    assert "are on no DataNode: a DataNode's volume was deleted" in status
    assert "lost.txt" in names_in(own_lab, "/user/root")
    assert "`mrlab shell hdfs fsck / -delete`" in status
    own_lab.exec("hdfs", "fsck", "/", "-delete", check=False)
    eventually(lambda: find_problems(own_lab.cluster) == [])


@pytest.mark.slow
@pytest.mark.parametrize("volume", ["logs", "settings"])
def test_without_a_volume_that_holds_no_data_all_is_well(own_lab, volume):
    ensure_running(own_lab.cluster, Watcher())
    assert_kept = store(own_lab)
    delete_volume(own_lab, volume)

    run_wordcount(own_lab)

    assert_kept()


def test_without_the_namenodes_volume_nothing_is_wiped(own_lab):
    ensure_running(own_lab.cluster, Watcher())
    store(own_lab)
    delete_volume(own_lab, "namenode")
    before = blocks(own_lab)

    for command in (["up"], ["run", "wordcount", "--on", "lab"], ["status"]):
        done = mrlab(*command, variables=own_lab.environment, status=1)
        said = done.stdout + done.stderr
        assert "The NameNode's volume is empty, but the volume 'datanode' still holds blocks" in said
        assert "mrlab reset" in said

    assert blocks(own_lab) == before != ""
    mrlab("reset", "--yes", variables=own_lab.environment)
    assert not volumes(own_lab) & {"namenode", "datanode"}
    run_wordcount(own_lab)


def on_disk(lab, service, script):
    return docker("exec", "--workdir", FOLDERS[service], container(lab, service), "sh", "-c", script)


def percent_that_yarn_sees(lab):
    nodemanager = lab.yarn_url.removesuffix("88") + "42"
    (metrics,) = get_json(f"{nodemanager}/jmx?qry=Hadoop:service=NodeManager,name=NodeManagerMetrics")["beans"]
    return metrics["GoodLocalDirsDiskUtilizationPerc"]


def test_a_disk_that_is_over_90_percent_full_and_then_fills_up(tmp_path):
    override = {
        "services": {service: {"volumes": [f"{DISKS[service]}:{folder}"]} for service, folder in FOLDERS.items()},
        "volumes": {
            disk: {"driver_opts": {"type": "tmpfs", "device": "tmpfs", "o": f"size={size}m,uid=9000,mode=755"}}
            for disk, size in MEGABYTES.items()
        },
    }
    (tmp_path / "small.json").write_text(json.dumps(override))
    with HadoopLab(compose_files=[tmp_path / "small.json"]) as lab:
        assert_kept = store(lab)

        # By default, YARN runs nothing on such a disk.
        on_disk(lab, "nodemanager", "fallocate --length 2270MiB most")
        eventually(lambda: percent_that_yarn_sees(lab) >= 90)
        assert int(on_disk(lab, "nodemanager", "df --output=pcent . | tr -dc 0-9")) > 90
        run_wordcount(lab)

        # On a laptop the services share one disk, so both fill up together.
        for service in ("nodemanager", "datanode"):
            on_disk(lab, service, "cat /dev/zero >everything || true")
        failed = mrlab("run", "wordcount", "--on", "lab", variables=lab.environment, status=1)
        assert failed.stdout == ""
        assert "Docker's disk is full" in failed.stderr
        assert "Docker's disk is full" in mrlab("status", variables=lab.environment, status=1).stdout

        for service in ("nodemanager", "datanode"):
            on_disk(lab, service, "rm -f everything most")
        run_wordcount(lab)
        assert_kept()
