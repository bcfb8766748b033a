"""A port that is taken moves the lab, unless the user has chosen its ports."""

import socket
import subprocess

import pytest
from support.cluster import HDFS_PAGE, docker, mrlab
from support.labs import UnstartedLab

from mrlab.lab import Lab, compose, ports
from mrlab.watcher import Watcher


@pytest.fixture
def unstarted():
    with UnstartedLab() as lab:
        yield lab


@pytest.mark.cluster
def test_a_reserved_default_port_moves_the_lab_for_good(unstarted, monkeypatch):
    requested = Lab({**unstarted.environment, "MRLAB_PORT_PREFIX": ""}).requested
    notes = []
    watcher = Watcher()
    watcher.note = notes.append

    def prefix_without(*reserved):
        monkeypatch.setattr(ports, "is_free", lambda port: port not in reserved)
        return ports.choose_ports(requested, watcher).prefix

    assert prefix_without() == ""
    # Hyper-V often reserves this range.
    assert prefix_without(*range(50060, 50160), 21888) == "22"
    assert prefix_without() == "22"
    (note,) = notes
    assert note.startswith("Port 50070 is taken by ")
    assert note.endswith("From now on the lab's ports begin with 22: YARN is on 22088, and HDFS on 22070.")


@pytest.mark.cluster
def test_a_chosen_port_is_taken_by_a_program(unstarted):
    port = int(unstarted.environment["MRLAB_PORT_PREFIX"] + HDFS_PAGE)

    with socket.create_server(("127.0.0.1", port)):
        said = mrlab("run", "wordcount", "--on", "lab", variables=unstarted.environment, status=1).stderr

    assert f"needs port {port}, which is taken by" in said
    assert "set MRLAB_PORT_PREFIX=" in said
    assert unstarted.project not in docker("ps", "--all")


@pytest.mark.cluster
def test_a_chosen_port_is_taken_by_another_lab(lab, unstarted):
    variables = {**unstarted.environment, "MRLAB_PORT_PREFIX": lab.environment["MRLAB_PORT_PREFIX"]}

    assert f"taken by the container {lab.project}-network-1" in mrlab("up", variables=variables, status=1).stderr


@pytest.mark.parametrize(
    "said",
    [
        "Ports are not available: exposing port TCP 127.0.0.1:50070 -> 0.0.0.0:0: listen tcp 127.0.0.1:50070: bind",
        "ports are not available: exposing port TCP 127.0.0.1:50070 -> 127.0.0.1:0: /forwards/expose returned 500",
        "Bind for 127.0.0.1:50070 failed: port is already allocated",
        "Error starting userland proxy: listen tcp4 127.0.0.1:50070: bind: address already in use",
        "failed to bind host port for 127.0.0.1:50070:172.18.0.2:50070/tcp: address already in use",
        "failed to bind host port 127.0.0.1:50070/tcp: address already in use",
    ],
)
def test_dockers_words_for_a_refused_port(said, monkeypatch):
    monkeypatch.setattr(compose, "try_docker", lambda *words, **_: subprocess.CompletedProcess(words, 1, "", said))

    with pytest.raises(compose.PortRefused) as refused:
        compose.compose(Lab().requested, "up")

    assert refused.value.port == 50070
