"""`--on hadoop`, against Hadoop 3 as a cloud sets it up: the web proxy runs apart, and YARN collects logs in HDFS."""

import re
import shutil

import pytest
from support.applications import final_state
from support.cluster import CHECKOUT, container, docker, eventually
from support.edge_node import EdgeUser, install_mrlab

from mrlab.testing import HadoopLab

pytestmark = [pytest.mark.cluster, pytest.mark.hadoop(3)]

PROXY_PORT = 9099
SETTINGS = {"yarn.web-proxy.address": f"localhost:{PROXY_PORT}", "yarn.log-aggregation-enable": "true"}
PROXY = "org.apache.hadoop.yarn.server.webproxy.WebAppProxyServer"
# The mapper fails on the second line.
JOB = {
    "job/mapper.py": "import sys\nfor line in sys.stdin:\n    print(int(line), file=sys.stderr)\n",
    "job/job.toml": "[[step]]\nmapper = 'mapper.py'\nreducers = 0\n",
    "bad.txt": "1234\nn/a\n",
    "good.txt": "1234\n",
}
ONE_TASK = ("-D", "mapreduce.job.maps=1")


@pytest.fixture(scope="module")
def managed(tmp_path_factory):
    folder = shutil.copytree(CHECKOUT / "bench/stock", tmp_path_factory.mktemp("managed") / "stock")
    added = "".join(f"<property><name>{name}</name><value>{text}</value></property>" for name, text in SETTINGS.items())
    for name, old, new in (
        ("conf/yarn-site.xml", "<configuration>", f"<configuration>{added}"),
        ("compose.yml", "./bench/stock", str(folder)),
    ):
        (folder / name).write_text((folder / name).read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
    with HadoopLab(compose_files=[folder / "compose.yml"]) as lab:
        install_mrlab(lab)
        yield lab


@pytest.fixture
def proxy(managed):
    def listens():
        return not managed.exec("bash", "-c", f": <>/dev/tcp/127.0.0.1/{PROXY_PORT}", check=False).returncode

    host = container(managed, "resourcemanager")
    docker("exec", "--detach", host, "yarn", PROXY)
    eventually(listens)
    yield
    docker("exec", host, "pkill", "-KILL", "--full", PROXY)
    eventually(lambda: not listens())


def engineer(managed, folder, web_port):
    """Returns a user whose settings give the ResourceManager's pages this port."""
    user = EdgeUser(folder, managed)
    user.write(JOB)
    conf = user.conf_with(f"sed -i 's/[$]{{lab.port.resourcemanager}}/{web_port}/' yarn-site.xml")
    user.environment["HADOOP_CONF_DIR"] = conf
    return user


def assert_the_failure_is_explained(managed, user):
    said = user.mrlab("run", "./job", "bad.txt", *ONE_TASK, status=1).stderr
    assert f"Track it at http://localhost:{PROXY_PORT}/proxy/" in said
    assert "ValueError" in said
    assert re.search(r"Input +bad.txt, line 2\nRecord +'n/a'", said), said
    assert final_state(managed, said)["finalStatus"] == "KILLED"
    return said


def test_behind_a_separate_proxy_mrlab_finds_the_resourcemanager_and_the_tasks_error(managed, proxy, tmp_path):
    user = engineer(managed, tmp_path, managed.yarn_url.rpartition(":")[2])

    said = assert_the_failure_is_explained(managed, user)

    # A kill that does not come through the ResourceManager's web port also names the caller's address.
    assert final_state(managed, said)["diagnostics"].endswith("killed by user root")


def test_with_the_web_ports_closed_yarn_logs_gives_the_tasks_error(managed, tmp_path):
    """Nothing listens on the proxy's port, nor on the one that the user knows for the ResourceManager."""
    user = engineer(managed, tmp_path, PROXY_PORT + 1)

    assert "`yarn logs`" in assert_the_failure_is_explained(managed, user)


@pytest.mark.slow
def test_with_the_web_ports_closed_a_good_run_has_logs_too(managed, tmp_path):
    user = engineer(managed, tmp_path, PROXY_PORT + 1)

    user.mrlab("run", "./job", "good.txt", *ONE_TASK)

    assert "1234" in user.mrlab("logs").stdout
