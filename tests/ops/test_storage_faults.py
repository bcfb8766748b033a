"""Volumes that are half made, deleted or full."""

import pytest
from support.cluster import compose, container, docker, eventually, in_volume, mrlab, run_wordcount, store

from mrlab.testing import HadoopLab

pytestmark = [pytest.mark.cluster, pytest.mark.slow]

DISK_MB = 6500
# One disk for HDFS and for YARN's scratch space, as on a laptop. It is in memory, so the real one never fills.
SMALL_DISK = f"""
services:
  namenode: {{volumes: ["small:/data/namenode"]}}
  datanode: {{volumes: ["small:/data/datanode"]}}
  nodemanager: {{volumes: ["small:/tmp/hadoop-hadoop"]}}
volumes:
  small:
    driver_opts: {{type: tmpfs, device: tmpfs, o: "size={DISK_MB}m,uid=9000,mode=755"}}
"""


@pytest.fixture(scope="module")
def own_lab():
    with HadoopLab() as lab:
        yield lab


def delete_volume(lab, volume):
    mrlab("down", variables=lab.environment)
    docker("volume", "rm", f"{lab.project}_{volume}")


def blocks(lab):
    return in_volume(lab, "datanode", "find . -name 'blk_*' | sort")


def test_a_first_start_that_is_interrupted_while_it_formats(own_lab):
    mrlab("reset", "--yes", variables=own_lab.environment)
    compose(own_lab, "up", "--detach", "network")
    # When this script ends, the container's other processes are killed.
    script = "/opt/hadoop/libexec/start namenode & until [ -d /data/namenode/*/current ]; do sleep 0.005; done"
    compose(own_lab, "run", "--rm", "--no-deps", "--no-TTY", "namenode", "sh", "-c", script)
    assert in_volume(own_lab, "namenode", "ls") == "name.new\n"

    run_wordcount(own_lab)


def test_without_the_namenodes_volume_nothing_is_wiped(own_lab):
    own_lab.cluster.ensure_running()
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
    run_wordcount(own_lab)


def test_without_the_datanodes_volume_the_loss_is_explained(own_lab):
    own_lab.cluster.ensure_running()
    own_lab.put("lost.txt", "gone")
    delete_volume(own_lab, "datanode")

    run_wordcount(own_lab)

    status = mrlab("status", variables=own_lab.environment, status=1).stdout
    assert "are on no DataNode: a DataNode's volume was deleted" in status
    assert "lost.txt" in own_lab.exec("hadoop", "fs", "-ls").stdout
    assert "`mrlab shell hdfs fsck / -delete`" in status
    own_lab.exec("hdfs", "fsck", "/", "-delete", check=False)
    eventually(lambda: own_lab.cluster.problems() == [], 30)


def test_without_the_logs_volume_all_is_well(own_lab):
    own_lab.cluster.ensure_running()
    assert_kept = store(own_lab)
    delete_volume(own_lab, "logs")

    run_wordcount(own_lab)

    assert_kept()


def test_a_disk_that_fills_up(tmp_path):
    (tmp_path / "small.yml").write_text(SMALL_DISK)
    with HadoopLab(compose_files=[tmp_path / "small.yml"]) as lab:
        assert_kept = store(lab)

        def on_disk(script):
            return docker("exec", "--workdir", "/data/datanode", container(lab, "datanode"), "sh", "-c", script)

        on_disk(f"fallocate --length {DISK_MB * 905 // 1000}MiB most")
        assert int(on_disk("df --output=pcent . | tr -dc 0-9")) > 90
        eventually(lambda: "0.6 GB free" in mrlab("status", variables=lab.environment).stdout, 30)
        run_wordcount(lab)

        on_disk("cat /dev/zero >rest || true")
        failed = mrlab("run", "wordcount", "--on", "lab", variables=lab.environment, status=1)
        assert failed.stdout == ""
        assert "Docker's disk is full" in failed.stderr
        assert "Docker's disk is full" in mrlab("status", variables=lab.environment, status=1).stdout

        on_disk("rm most rest")
        run_wordcount(lab)
        assert_kept()
