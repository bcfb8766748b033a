"""What keeps the lab from starting gets a message with the cause and the fix."""

import secrets
import shutil
import socket
from dataclasses import replace

import pytest
from support.cluster import docker, mrlab, path_with

from mrlab import MrlabError
from mrlab.engines.cluster import DockerState, Lab, docker_state
from mrlab.engines.cluster.preflight import GB, DockerEngine, prefix_is_free

RUN = ("run", "wordcount", "--on", "lab")
GOOD_ENGINE = DockerEngine(
    version="28.1.0",
    compose_version="v2.35.1-desktop.1",
    system="linux",
    desktop=False,
    rootless=False,
    memory=8 * GB,
    folder="/",
)


@pytest.fixture
def unused():
    """Names a lab that does not exist."""
    prefix = next(number for number in range(64, 32, -1) if prefix_is_free(number, [*range(42, 89), 888]))
    return {"COMPOSE_PROJECT_NAME": f"mrlab-test-{secrets.token_hex(4)}", "MRLAB_PORT_PREFIX": str(prefix)}


def fake_docker(folder, script):
    path = path_with(folder / "bin", "sleep")
    (folder / "bin/docker").write_text(f"#!/bin/sh\n{script}\n")
    (folder / "bin/docker").chmod(0o755)
    return path


def test_docker_is_not_installed(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))

    assert docker_state() is DockerState.MISSING
    assert "Docker is not installed" in mrlab(*RUN, variables={}, status=1).stderr


@pytest.mark.cluster
@pytest.mark.parametrize("command", [RUN, ["up"], ["down"], ["status"], ["shell"]], ids=lambda words: words[0])
def test_the_engine_is_not_running(command, tmp_path, monkeypatch):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/none")

    assert docker_state() is DockerState.STOPPED
    assert "The Docker engine is not running.\nStart" in mrlab(*command, variables={}, status=1).stderr


def test_the_engine_does_not_answer(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", fake_docker(tmp_path, "exec sleep 600"))

    assert docker_state() is DockerState.STOPPED


def test_the_user_may_not_use_the_engine(tmp_path):
    refusal = "permission denied while trying to connect to the Docker daemon socket at unix:///var/run/docker.sock"

    failed = mrlab(*RUN, variables={"PATH": fake_docker(tmp_path, f"echo {refusal} >&2; exit 1")}, status=1)

    assert "usermod -aG docker" in failed.stderr


@pytest.mark.parametrize(
    ("change", "workers", "message"),
    [
        ({"compose_version": ""}, 1, "`docker compose` is not installed"),
        ({"compose_version": "v2.9.0"}, 1, "Compose 2.20.2 or newer, and `docker compose` is v2.9.0"),
        ({"version": "24.0.7"}, 1, "Engine 25 or newer, and this one is 24.0.7"),
        ({"system": "windows"}, 1, "Switch to Linux containers"),
        ({"memory": GB}, 1, "has 1.0 GB of memory, and this lab needs 2.0 GB"),
        ({"memory": 2 * GB}, 3, "start fewer workers"),
    ],
)
def test_an_engine_that_will_not_do(change, workers, message):
    GOOD_ENGINE.check(workers)

    with pytest.raises(MrlabError, match=message):
        replace(GOOD_ENGINE, **change).check(workers)


def test_too_little_disk(tmp_path):
    engine = replace(GOOD_ENGINE, folder=str(tmp_path))
    free = shutil.disk_usage(tmp_path).free
    engine.check_disk(free // 2, "the lab")

    with pytest.raises(MrlabError, match=r"GB free, and the lab needs .*\n.*docker system df"):
        engine.check_disk(free * 2, "the lab")


def test_an_engine_that_leaves_loopback_ports_open(monkeypatch):
    monkeypatch.setattr("sys.platform", "linux")

    assert replace(GOOD_ENGINE, version="27.5.1").exposes_loopback_ports
    assert not replace(GOOD_ENGINE, version="27.5.1", desktop=True).exposes_loopback_ports
    assert not GOOD_ENGINE.exposes_loopback_ports


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("MRLAB_PORT_PREFIX", "9"),
        ("MRLAB_PORT_PREFIX", "65"),
        ("MRLAB_PORT_PREFIX", "x"),
        ("COMPOSE_PROJECT_NAME", "My Lab"),
    ],
)
def test_a_setting_that_cannot_work(name, value):
    assert name in mrlab("up", variables={name: value}, status=2).stderr


def test_settings_come_from_the_mapping_then_the_environment_then_dot_env(tmp_path, monkeypatch):
    (tmp_path / ".env").write_bytes(
        b"\xef\xbb\xbfMRLAB_IMAGE=saved\r\nMRLAB_PORT_PREFIX=30\r\nCOMPOSE_PROJECT_NAME=saved\r\n"
    )
    monkeypatch.setattr("mrlab.engines.cluster.settings.ENV_FILE", tmp_path / ".env")
    monkeypatch.delenv("MRLAB_IMAGE", raising=False)
    monkeypatch.setenv("MRLAB_PORT_PREFIX", "31")
    monkeypatch.setenv("COMPOSE_PROJECT_NAME", "exported")
    monkeypatch.setenv("COMPOSE_FILE", str(tmp_path / "of-another-project.yml"))

    settings = Lab({"COMPOSE_PROJECT_NAME": "given"}).asked

    assert (settings.image, settings.url(8088), settings.project) == ("saved", "http://localhost:31088", "given")
    assert "of-another-project" not in " ".join(settings.compose("down"))


@pytest.mark.cluster
def test_a_port_is_taken_by_a_program(unused):
    port = int(unused["MRLAB_PORT_PREFIX"] + "070")

    with socket.create_server(("127.0.0.1", port)):
        said = mrlab(*RUN, variables=unused, status=1).stderr

    assert f"needs port {port}, which is taken by" in said
    assert "set MRLAB_PORT_PREFIX=" in said
    assert unused["COMPOSE_PROJECT_NAME"] not in docker("ps", "--all")


@pytest.mark.cluster
def test_a_port_is_taken_by_another_lab(lab, unused):
    variables = {**unused, "MRLAB_PORT_PREFIX": lab.environment["MRLAB_PORT_PREFIX"]}

    assert f"taken by the container {lab.project}-network-1" in mrlab("up", variables=variables, status=1).stderr


@pytest.mark.cluster
@pytest.mark.slow
@pytest.mark.parametrize("mirror", ["MRLAB_APT_MIRROR", "MRLAB_MAVEN_MIRROR", "MRLAB_PIP_MIRROR"])
def test_a_download_fails_during_the_build(mirror, unused):
    # Inside the build this is the step's own loopback, where nothing listens.
    variables = {**unused, "MRLAB_IMAGE": unused["COMPOSE_PROJECT_NAME"], mirror: "http://127.0.0.1:9/mirror"}

    said = mrlab("up", variables=variables, status=1).stderr

    assert "could not download" in said
    assert f"set {mirror} in" in said
