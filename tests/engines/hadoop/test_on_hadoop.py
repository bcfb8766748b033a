"""`--on hadoop`, against Hadoop's default settings, with mrlab installed where `hadoop` is."""

import re

import pytest
from support.applications import final_state
from support.edge_node import EdgeUser, install_mrlab
from support.java_jobs import assert_a_driver_gets_its_settings

from mrlab.paths import LAB_HOME
from mrlab.testing import HadoopLab

pytestmark = pytest.mark.cluster


@pytest.fixture(scope="module")
def stock():
    with HadoopLab(compose_files=[LAB_HOME / "bench/stock/compose.yml"]) as lab:
        install_mrlab(lab)
        yield lab


def as_user(stock, script):
    start = 'export HADOOP_USER_NAME=root MRLAB_ON=hadoop; cd $(mktemp -d); mrlab() { /tmp/venv/bin/mrlab "$@"; }\n'
    return stock.exec("bash", "-c", start + script, check=False)


def test_a_job_reads_hdfs_in_place_and_writes_under_home_alone(stock):
    remote = stock.put("/logs/day 1.csv", "apples,1\n").rpartition("/")[0]
    done = as_user(
        stock, f"mrlab new mine --kind mrjob >&2; echo apples,2 >'my 输入.csv'; mrlab run mine my*.csv {remote}"
    )
    assert done.stdout == "apples\t3\n", done.stderr
    assert "Track it at" in done.stderr
    paths = set(re.findall(r" (/.*)", stock.exec("hadoop", "fs", "-ls", "-R", "/").stdout))
    # /tmp holds Hadoop's own staging and history.
    outside = {path for path in paths if not path.startswith(("/user/root", "/tmp"))}
    assert outside == {"/user", "/logs", "/logs/day 1.csv"}


def test_a_failure_is_explained_and_ends_at_the_first_attempt(stock):
    done = as_user(stock, "mrlab new mine >&2; printf 'a,1\\nb,n/a\\n' >in.csv; mrlab run mine in.csv")
    assert done.returncode == 1
    assert re.search(r"Input +in.csv, line 2\nRecord +'b,n/a'", done.stderr), done.stderr
    assert final_state(stock, done.stderr)["finalStatus"] == "KILLED"
    assert "ValueError" in as_user(stock, "mrlab logs").stdout


@pytest.mark.slow
def test_a_driver_with_no_toolrunner_gets_its_settings_and_files(stock, tmp_path):
    assert_a_driver_gets_its_settings(EdgeUser(tmp_path, stock), stock)
