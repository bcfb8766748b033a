"""The speed-ups fail silently, by doing nothing. These look for their traces, not at a clock."""

import random
import re
import secrets

import pytest
from support.cluster import STREAMING_JAR, container, docker, get, is_uberized, read_file, write_file

pytestmark = pytest.mark.cluster


def streaming(lab, *options, mapper="cat", check=True):
    name = secrets.token_hex(4)
    write_file(lab, f"/user/root/{name}.txt", "a\nb\n")
    paths = ["-input", f"{name}.txt", "-output", name]
    return lab.exec("hadoop", "jar", STREAMING_JAR, *options, *paths, "-mapper", mapper, check=check)


@pytest.fixture(scope="module")
def client_log(lab):
    """One job serves two tests. With -Xshare:on, a JVM refuses to start unless the archive fits its class path."""
    lab.exec("bash", "-c", "cd /tmp && mkdir -p kit && echo x | tee shipped >kit/a:b && tar -czf kit.tgz kit")
    # A task writes its own job.xml. The ApplicationMaster, in the first container, gets one from YARN.
    modes = "stat -L -c %n=%a"
    return streaming(
        lab,
        "-Dmapreduce.job.ubertask.enable=false",
        "-Dmapreduce.job.maps=1",
        "-Dmapred.child.java.opts=-Xshare:on",
        "-Dyarn.app.mapreduce.am.command-opts=-Xshare:on",
        *("-files", "/tmp/shipped", "-archives", "/tmp/kit.tgz"),
        mapper=f"sh -c 'cat >/dev/null; {modes} shipped kit.tgz kit.tgz/kit/a:b; cd ../*_000001; {modes} job.xml'",
    ).stderr


def test_every_jvm_uses_the_archive_and_no_task_sleeps_before_its_commit(lab, client_log):
    lab.exec("env", "HADOOP_OPTS=-Xshare:on", "hadoop", "version")
    job = re.search(r"job_(\d+_\d+)", client_log)[1]
    nodemanager = lab.yarn_url.removesuffix("88") + "42"
    log = get(f"{nodemanager}/logs/userlogs/application_{job}/container_{job}_01_000001/syslog")
    assert log.count("Commit go/no-go request") == 1


@pytest.mark.parametrize(("size", "uber"), [(8 << 20, True), ((8 << 20) + 1, False)])
def test_a_book_is_small_enough_for_uber_mode(lab, size, uber):
    assert is_uberized(lab, size) == uber


def test_the_nodemanager_alone_has_the_quick_file_system(lab):
    histogram = docker("exec", container(lab, "nodemanager"), "bash", "-c", "jcmd $(pgrep -o java) GC.class_histogram")
    assert "mrlab.LocalFiles$AsFileContext" in histogram
    # A user's program may run on Hadoop's jars alone.
    assert lab.exec("hdfs", "getconf", "-confKey", "fs.file.impl").stdout == "org.apache.hadoop.fs.LocalFileSystem\n"


def test_a_task_gets_its_files_with_the_permissions_that_yarn_gives_them(lab, client_log):
    output = client_log.split("Output directory: ")[1].strip()
    modes = read_file(lab, f"/user/root/{output}/part-00000").split()
    assert modes == ["job.xml=500", "kit.tgz/kit/a:b=500", "kit.tgz=700", "shipped=500"]


def test_a_task_that_outgrows_its_container_is_killed(lab):
    hog = "python -c 'import time; held = bytearray(b\"x\") * 400_000_000; time.sleep(120)'"
    limits = ["-Dmapreduce.map.memory.mb=384", "-Dmapreduce.map.maxattempts=2", "-Dmapreduce.job.maps=1"]
    done = streaming(lab, "-Dmapreduce.job.ubertask.enable=false", *limits, mapper=hog, check=False)
    assert done.returncode == 1
    assert re.search("beyond (physical|the 'PHYSICAL') memory limit", done.stderr)


@pytest.mark.parametrize("reducers", [2, pytest.param(17, marks=pytest.mark.slow)])
def test_a_large_map_output_is_sorted_into_hadoops_own_order(lab, reducers):
    """The keys tie, begin alike and end in zero bytes. A small buffer makes two spills, and the second wraps round."""
    generator, name = random.Random(reducers), secrets.token_hex(4)
    starts = ["", "a", "abcde", "abcdefg", "é中", "x" * 130]
    keys = [start + "".join(generator.choices("\0ab\x7fé", k=size)) for start in starts for size in (0, 1, 2, 3) * 30]
    chosen = generator.choices(keys, [1 if len(key) < 100 else 0.05 for key in keys], k=300_000)
    write_file(lab, f"/user/root/{name}.txt", "".join(f"{key}\t{number}\n" for number, key in enumerate(chosen)))

    def run(output, *options):
        settings = [f"-Dmapreduce.job.reduces={reducers}", "-Dmapreduce.job.maps=1", "-Dmapreduce.task.io.sort.mb=7"]
        settings.append("-Dmapred.map.child.java.opts=-Xlog:class+load:file=<LOG_DIR>/classes")
        settings.append("-Dmapreduce.job.ubertask.enable=false")
        paths = ["-input", f"{name}.txt", "-output", output]
        log = lab.exec("hadoop", "jar", STREAMING_JAR, *settings, *options, *paths, "-mapper", "cat").stderr
        job = re.search(r"job_(\d+_\d+)", log)[1]
        loaded = lab.exec("bash", "-c", f"cat /var/log/hadoop/userlogs/application_{job}/*/classes").stdout
        return "mrlab.PrefixSort$Prefixes" in loaded, lab.read_bytes(f"{output}/part-*")

    used, parts = run(f"{name}-lab")
    used_when_off, hadoops_parts = run(f"{name}-hadoop", "-Dmap.sort.class=org.apache.hadoop.util.QuickSort")

    assert (used, used_when_off) == (True, False)
    assert parts.count(b"\n") == len(chosen)
    assert parts == hadoops_parts
