"""`mrlab up --ide`, and the programs of docs/ide.md."""

import getpass
import re
import shutil
import socket
import sys

import pytest
from support.cluster import CHECKOUT, container, docker, listing, mrlab, read_file, run
from support.labs import ide_variables, java_on_the_host

from mrlab.lab import Lab, ide, lifecycle
from mrlab.lab.choices import Choice, recall
from mrlab.lab.settings import LabSettings
from mrlab.model.errors import MrlabError
from mrlab.watcher import Watcher

pytestmark = pytest.mark.cluster

MANUAL = dict(re.findall(r"```(xml|java|python)\n(.*?)```", (CHECKOUT / "docs/ide.md").read_text("utf-8"), re.DOTALL))
# The NameNode tells a caller that speaks HTTP that this is the wrong port for it.
PROBE = "exec 3<>/dev/tcp/$0/$1; printf 'GET / HTTP/1.0\\r\\n\\r\\n' >&3; cat <&3 2>/dev/null; true"


@pytest.fixture
def settings(lab):
    """`mrlab up` would wait two seconds for signs of a job, so most tests call the part that opens the ports."""
    settings = LabSettings.read(ide_variables(lab))
    yield settings
    ide.close_ports(settings)


@pytest.fixture
def address(settings):
    ide.open_ports(settings, may_replace=True)
    return f"hdfs://localhost:{settings.prefix}000"


def test_the_manuals_java_program_writes_under_its_own_name(lab, address):
    program = MANUAL["java"].replace("hdfs://localhost:9000", address)

    assert java_on_the_host(lab, "张 San", "Hello.java", source=program) == "hello world\n"

    assert [file["owner"] for file in listing(lab, "/from-the-ide")] == ["张 San"]
    # Inside the lab, HDFS checks permissions as before.
    refused = lab.exec("curl", "-sX", "PUT", f"{lab.hdfs_url}/webhdfs/v1/anns?op=MKDIRS&user.name=ann").stdout
    assert "Permission denied: user=ann" in refused


def test_only_hdfs_is_opened_and_only_to_this_machine(lab, settings, address):
    datanodes = [f"{settings.prefix}2{worker}{kind}" for worker in "1234" for kind in "12"]
    published = dict(re.findall(r"(\d+)/tcp -> (\S+)", docker("port", container(lab, "ide"))))
    assert published == {"9000": f"127.0.0.1:{settings.prefix}000"} | {port: f"127.0.0.1:{port}" for port in datanodes}

    def reply(network, host, port):
        image = lab.environment["MRLAB_IMAGE"]
        return docker("run", "--rm", "--network", network, image, "bash", "-c", PROBE, host, port)

    assert "Hadoop IPC port" in reply("host", "127.0.0.1", f"{settings.prefix}000")
    assert reply(f"{lab.project}_default", "ide", "9000") == ""


def test_a_taken_port_is_named_and_stops_no_job(lab, settings, address):
    notes = []
    watcher = Watcher()
    watcher.note = notes.append
    docker("rm", "--force", container(lab, "ide"))

    with socket.create_server(("127.0.0.1", int(f"{settings.prefix}000"))):
        with pytest.raises(MrlabError, match=rf"port {settings.prefix}000 is taken by .*\n.*set MRLAB_IDE_PORT"):
            ide.open_ports(settings, may_replace=True)
        ide.reopen_ports(settings, watcher, may_replace=True)

    assert [note[:22] for note in notes] == ["HDFS is closed to IDEs"]
    assert ide.address(settings) is None


def test_up_opens_and_closes_the_ports_and_restarts_nothing(lab, settings, monkeypatch):
    # A busy lab is the harder case, and saves the wait for signs of a job.
    monkeypatch.setattr(lifecycle, "current_activity", lambda *_: "a job is running")
    before = {name: each.started for name, each in lab.cluster.containers().items()}

    lifecycle.up(Lab(ide_variables(lab)), Watcher(), for_ide=True)
    assert f"hdfs://localhost:{settings.prefix}000" in mrlab("status", variables=lab.environment).stdout
    lifecycle.up(lab.cluster, Watcher(), for_ide=False)

    assert recall(settings, Choice.IDE_PORT) == ""
    assert container(lab, "ide") not in docker("ps", "--all")
    assert {name: each.started for name, each in lab.cluster.containers().items()} == before


@pytest.mark.slow
def test_the_manuals_python_program(lab, tmp_path):
    run(sys.executable, "-m", "pip", "install", "--quiet", "--target", tmp_path, "hdfs")
    program = MANUAL["python"].replace("http://localhost:50070", lab.hdfs_url)

    assert run(sys.executable, "-c", program, cwd=tmp_path).stdout == "hello world\n"
    assert read_file(lab, "/user/root/hello.txt") == "hello world\n"


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("mvn"), reason="needs Maven and a JDK on the host")
@pytest.mark.parametrize("version", ["2.10.2", "3.3.6"])
def test_a_maven_project_on_the_host(lab, address, version, tmp_path):
    (tmp_path / "Hello.java").write_text(MANUAL["java"].replace("hdfs://localhost:9000", address))
    (tmp_path / "pom.xml").write_text(
        "<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>b</artifactId><version>1</version>"
        f"<dependencies>{MANUAL['xml'].replace('2.10.2', version)}</dependencies></project>"
    )
    run("mvn", "--quiet", "--batch-mode", "dependency:copy-dependencies", cwd=tmp_path)

    assert run("java", "-cp", "target/dependency/*", "Hello.java", cwd=tmp_path).stdout == "hello world\n"
    assert [file["owner"] for file in listing(lab, "/from-the-ide")] == [getpass.getuser()]
