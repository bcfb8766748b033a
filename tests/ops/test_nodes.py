"""More than one worker, and the lesson of docs/nodes.md."""

import re
import shlex
import subprocess
import time

import pytest
from support.cluster import (
    CHECKOUT,
    compose,
    container,
    docker,
    eventually,
    finish,
    get,
    get_json,
    in_volume,
    mrlab,
    run_wordcount,
    start_mrlab,
    store,
)

from mrlab.testing import HadoopLab

pytestmark = pytest.mark.cluster

LESSON = "".join(re.findall(r"```sh\n(.*?)```", (CHECKOUT / "docs/nodes.md").read_text(), re.DOTALL)).splitlines()
UP, MAKE_FILE, PUT, FSCK, RUN, KILL = LESSON


@pytest.fixture(scope="module")
def lab():
    with HadoopLab(workers=3) as lab:
        yield lab


def typed(line):
    return shlex.split(line.removeprefix("mrlab ").removeprefix("docker compose "))


def datanodes_of_blocks(lab, path):
    """Straight from the NameNode: for each block, the ports of the DataNodes that hold it."""
    report = get(f"{lab.hdfs_url}/fsck?ugi=root&files=1&blocks=1&locations=1&path={path}")
    return holders(report)


def holders(report):
    return [set(re.findall(r"127\.0\.0\.1:(92\d1)", line)) for line in report.splitlines() if " len=" in line]


def test_the_lesson(lab, tmp_path):
    here = {"variables": lab.environment, "cwd": tmp_path}
    assert "with 3 workers" in mrlab(*typed(UP), **here).stderr
    subprocess.run(MAKE_FILE, shell=True, cwd=tmp_path, check=True)
    mrlab(*typed(PUT), **here)
    assert list(map(len, holders(mrlab(*typed(FSCK), **here).stdout))) == [2, 2, 2, 2]

    job = start_mrlab(*typed(RUN), **here)

    def works_on_the_job():
        assert job.poll() is None, job.communicate()
        return "container_" in docker("top", container(lab, "nodemanager2"))

    eventually(works_on_the_job)
    compose(lab, *typed(KILL))
    killed = time.monotonic()

    def healed():
        blocks = datanodes_of_blocks(lab, "/user/root/lines.txt")
        return blocks == [{"9211", "9231"}] * 4

    eventually(healed, 60)
    done = finish(job)
    print(done.stderr, time.monotonic() - killed)
    assert done.stdout == "be\t400000\nnot\t200000\nor\t200000\nto\t400000\n", done.stderr
    assert "datanode2 was killed" in mrlab("status", **here, status=1).stdout


def test_fewer_workers_lose_no_block(lab):
    mrlab("up", variables=lab.environment)
    checks = [store(lab) for _ in range(20)]
    assert in_volume(lab, "datanode3", "find . -name 'blk_*'")

    mrlab("up", "--workers", "1", variables=lab.environment)

    for assert_kept in checks:
        assert_kept()
    assert "datanode3" not in compose(lab, "ps", "--all", "--services")
    assert "0 missing" in mrlab("status", variables=lab.environment).stdout


@pytest.mark.slow
def test_every_workers_links_work(lab):
    mrlab("up", "--workers", "3", variables=lab.environment)
    hdfs = get_json(f"{lab.hdfs_url}/jmx?qry=Hadoop:service=NameNode,name=NameNodeInfo")["beans"][0]
    datanodes = re.findall(r'"infoAddr":"(.*?)"', hdfs["LiveNodes"])
    nodes = get_json(f"{lab.yarn_url}/ws/v1/cluster/nodes?states=RUNNING")["nodes"]["node"]

    assert len(set(datanodes)) == len(nodes) == 3
    for address in datanodes:
        assert "datanode.html" in get(f"http://{address}/")
    for node in nodes:
        assert get_json(f"http://{node['nodeHTTPAddress']}/ws/v1/node/info")["nodeInfo"]["id"] == node["id"]


@pytest.mark.slow
def test_stranded_blocks_come_back_with_the_named_command(lab):
    mrlab("up", "--workers", "3", variables=lab.environment)
    checks = [store(lab) for _ in range(20)]
    mrlab("down", variables=lab.environment)
    compose(lab, "up", "--wait")

    def advice():
        status = mrlab("status", variables=lab.environment, status=1).stdout
        return re.search(r"stranded on the volume of datanode2 or datanode3.\n  `(.*)` brings them back", status)

    command = eventually(advice, 30)[1]
    run_wordcount(lab)
    mrlab(*typed(command), variables=lab.environment)

    for assert_kept in checks:
        assert_kept()


@pytest.mark.slow
def test_down_and_up_keep_the_workers(lab):
    mrlab("up", "--workers", "2", variables=lab.environment)
    mrlab("down", variables=lab.environment)
    assert compose(lab, "ps", "--all", "--quiet") == ""

    assert "with 2 workers" in mrlab("up", variables=lab.environment).stderr
