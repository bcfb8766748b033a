"""The speed-ups fail silently, by doing nothing. These look for their traces, not at a clock."""

import re
import secrets

import pytest
from support.cluster import STREAMING_JAR, docker, get

pytestmark = pytest.mark.cluster


def streaming(lab, *options, mapper="cat", check=True):
    name = secrets.token_hex(4)
    paths = ["-input", lab.put(f"{name}.txt", "a\nb\n"), "-output", name]
    return lab.exec("hadoop", "jar", STREAMING_JAR, *options, *paths, "-mapper", mapper, check=check)


def test_every_jvm_uses_the_archive_and_no_task_sleeps_before_its_commit(lab):
    # With -Xshare:on a JVM refuses to start unless the archive fits its class path.
    done = streaming(
        lab,
        "-Dmapreduce.job.ubertask.enable=false",
        "-Dmapreduce.job.maps=1",
        "-Dmapred.child.java.opts=-Xshare:on",
        "-Dyarn.app.mapreduce.am.command-opts=-Xshare:on",
    )
    lab.exec("env", "HADOOP_OPTS=-Xshare:on", "hadoop", "version")
    job = re.search(r"job_(\d+_\d+)", done.stderr)[1]
    nodemanager = lab.yarn_url.removesuffix("88") + "42"
    log = get(f"{nodemanager}/logs/userlogs/application_{job}/container_{job}_01_000001/syslog")
    assert log.count("Commit go/no-go request") == 1


def test_a_task_that_outgrows_its_container_is_killed(lab):
    hog = "python -c 'import time; held = bytearray(b\"x\") * 400_000_000; time.sleep(120)'"
    limits = ["-Dmapreduce.map.memory.mb=384", "-Dmapreduce.map.maxattempts=2", "-Dmapreduce.job.maps=1"]
    done = streaming(lab, "-Dmapreduce.job.ubertask.enable=false", *limits, mapper=hog, check=False)
    assert done.returncode == 1
    assert "running beyond physical memory limits" in done.stderr


def test_the_image_is_at_most_600_mb(lab):
    assert int(docker("image", "inspect", "--format", "{{.Size}}", lab.environment["MRLAB_IMAGE"])) <= 600e6
