"""More than one worker, and the lesson of docs/nodes.md."""

import re
import secrets
import shlex
import subprocess

import pytest
from support.applications import application_in
from support.cluster import (
    CHECKOUT,
    STREAMING_JAR,
    compose,
    container,
    docker,
    eventually,
    finish,
    get,
    get_json,
    in_volume,
    is_uberized,
    listing,
    mrlab,
    run_wordcount,
    start_mrlab,
    store,
    write_file,
)
from support.labs import ide_variables, java_on_the_host

from mrlab.testing import HadoopLab

pytestmark = pytest.mark.cluster

LESSON = "".join(
    re.findall(r"```sh\n(.*?)```", (CHECKOUT / "docs/nodes.md").read_text(encoding="utf-8"), re.DOTALL)
).splitlines()
UP, MAKE_FILE, PUT, FSCK, RUN, KILL = LESSON
WAYS_TO_WRITE = ("webhdfs", "client", "shell", "job", "logs")


@pytest.fixture(scope="module")
def lab():
    """The tests take it from one worker to three and back."""
    with HadoopLab() as lab:
        yield lab


def typed(line):
    return shlex.split(line.removeprefix("mrlab ").removeprefix("docker compose "))


def datanodes_of_blocks(lab, path):
    """Straight from the NameNode: for each block, the numbers of the workers that hold it."""
    report = get(f"{lab.hdfs_url}/fsck?ugi=root&files=1&blocks=1&locations=1&path={path}")
    return holders(report)


def holders(report):
    return [set(re.findall(r"127\.0\.0\.1:\d+2(\d)1\b", line)) for line in report.splitlines() if " len=" in line]


def copies_of_new_files(lab, folder):
    """Writes a file in each of the usual ways, and gives the copies that each one is to have."""
    home = f"/user/root/{secrets.token_hex(4)}"
    (folder / "in.txt").write_text("one\n")
    write_file(lab, f"{home}/webhdfs", "one\n")
    lab.put(f"{home}/client", "one\n")
    mrlab("shell", "hadoop", "fs", "-put", "in.txt", f"{home}/shell", variables=lab.environment, cwd=folder)
    copies = {entry["pathSuffix"]: entry["replication"] for entry in listing(lab, home)}

    job = ["-Dmapreduce.job.ubertask.enable=false", "-Dmapreduce.job.maps=1", "-mapper", "cat"]
    said = lab.exec("hadoop", "jar", STREAMING_JAR, *job, "-input", f"{home}/client", "-output", f"{home}/out").stderr
    copies["job"] = listing(lab, f"{home}/out/part-00000")[0]["replication"]
    application = application_in(said)
    eventually(lambda: '"logAggregationStatus":"SUCCEEDED"' in get(f"{lab.yarn_url}/ws/v1/cluster/apps/{application}"))
    copies["logs"] = listing(lab, f"/tmp/logs/root/logs/{application}")[0]["replication"]
    return copies


def test_new_workers_restart_nothing_hold_second_copies_and_serve_an_ide(lab, tmp_path):
    before = lab.cluster.containers()

    mrlab("up", "--workers", "3", "--ide", variables=ide_variables(lab))

    assert copies_of_new_files(lab, tmp_path) == dict.fromkeys(WAYS_TO_WRITE, 2)
    assert not is_uberized(lab, 2 << 20)
    after = lab.cluster.containers()
    assert all(after[name].started == before[name].started for name in before)

    # The NameNode picks a worker at random for each of these files.
    file_on = {}
    for number in range(100):
        write_file(lab, path := f"/for-the-host/{number}", path, "&replication=1")
        file_on[datanodes_of_blocks(lab, path)[0].pop()] = path
        if len(file_on) == 3:
            break
    paths = [file_on[worker] for worker in "123"]
    address = f"hdfs://localhost:{ide_variables(lab)['MRLAB_IDE_PORT']}"
    printed = java_on_the_host(lab, "ann", "org.apache.hadoop.fs.FsShell", "-fs", address, "-cat", *paths)
    assert printed == "".join(paths)


@pytest.mark.slow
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

    def healed():
        blocks = datanodes_of_blocks(lab, "/user/root/lines.txt")
        return blocks == [{"1", "3"}] * 4

    eventually(healed)
    done = finish(job)
    assert done.stdout == "be\t400000\nnot\t200000\nor\t200000\nto\t400000\n", done.stderr
    assert "datanode2 was killed" in mrlab("status", **here, status=1).stdout


def test_fewer_workers_lose_no_block_and_new_files_get_one_copy(lab, tmp_path):
    mrlab("up", "--workers", "3", variables=lab.environment)
    checks = [store(lab), *(store(lab, "&replication=1") for _ in range(20))]
    assert in_volume(lab, "datanode3", "find . -name 'blk_*'")

    mrlab("up", "--workers", "1", variables=lab.environment)

    for assert_kept in checks:
        assert_kept()
    assert "datanode3" not in compose(lab, "ps", "--all", "--services")
    assert "0 missing" in mrlab("status", variables=lab.environment).stdout
    assert copies_of_new_files(lab, tmp_path) == dict.fromkeys(WAYS_TO_WRITE, 1)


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
    checks = [store(lab, "&replication=1") for _ in range(20)]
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
