"""What keeps the lab from starting gets a message with the cause and the fix."""

import json
import shutil
from dataclasses import replace

import pytest
from support.cluster import SAMPLE_COUNTS, mrlab, path_with
from support.labs import write_command

from mrlab import MrlabError
from mrlab.lab import DockerState, Lab, docker_state
from mrlab.lab.preflight import GB, DockerEngine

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
GOOD_INFO = {
    "ServerVersion": "28.1.0",
    "OSType": "linux",
    "OperatingSystem": "Docker Desktop",
    "SecurityOptions": None,
    "MemTotal": 8 * GB,
    "DockerRootDir": "/absent",
    "ClientInfo": {"Plugins": [{"Name": "compose", "Version": "dev"}]},
}
stand_in = pytest.mark.unix("a shell script stands in for docker")


def fake_docker(folder, script):
    path = path_with(folder / "bin", "sleep")
    write_command(folder / "bin", "docker", script)
    return path


def answers(**changes):
    """The script of a Docker that has no containers, and describes itself with these changes."""
    return f"case $1 in info) echo '{json.dumps(GOOD_INFO | changes)}' ;; container) echo [] ;; esac"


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


@stand_in
def test_the_engine_does_not_answer(tmp_path, monkeypatch):
    monkeypatch.setattr("mrlab.lab.docker.ANSWER_SECONDS", 0.1)
    monkeypatch.setenv("PATH", fake_docker(tmp_path, "exec sleep 600"))

    assert docker_state() is DockerState.STOPPED


@stand_in
@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("echo permission denied while trying to connect to the Docker daemon >&2; exit 1", "usermod -aG docker"),
        ("echo 'error during connect: open //./pipe/docker_engine: Access is denied.' >&2; exit 1", "docker-users"),
        (f"[ $1 = version ] && echo 'Client:       Podman Engine'; {answers()}", "leads to Podman"),
        (answers(ServerVersion="20.10.24", ClientInfo={"Plugins": None}), "Engine 25 or newer, and this one is 20.10"),
        (answers(MemTotal=GB), "Docker has 1.0 GB of memory"),
    ],
    ids=["permission", "permission-on-windows", "podman", "old", "memory"],
)
def test_a_docker_that_answers_and_cannot_run_the_lab(script, reason, tmp_path):
    variables = {"PATH": fake_docker(tmp_path, script)}

    default = mrlab("run", "wordcount", variables=variables)

    assert default.stdout == SAMPLE_COUNTS
    assert default.stderr.startswith("Running on local")
    assert reason in default.stderr.splitlines()[0]
    assert reason in mrlab(*RUN, variables=variables, status=1).stderr


@stand_in
def test_a_java_job_is_told_what_keeps_it_from_the_lab(tmp_path):
    variables = {"PATH": fake_docker(tmp_path, answers(OSType="windows"))}

    said = mrlab("run", "wordcount-java", variables=variables, status=1).stderr

    assert "Error: A Java job needs the lab. Docker is set to run Windows containers" in said
    assert "--on lab" not in said


@pytest.mark.parametrize("version", ["dev", "v5.5.1", "2.26.1-4", "0a1b2c3"])
def test_a_compose_that_will_do(version):
    assert replace(GOOD_ENGINE, compose_version=version).check(1) is None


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


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("MRLAB_PORT_PREFIX", "9"),
        ("MRLAB_PORT_PREFIX", "65"),
        ("MRLAB_PORT_PREFIX", "x"),
        ("COMPOSE_PROJECT_NAME", "My Lab"),
        ("MRLAB_KEY", "short"),
        ("MRLAB_IDE_PORT", "80"),
    ],
)
def test_a_setting_that_cannot_work(name, value):
    assert name in mrlab("up", variables={name: value}, status=2).stderr


def test_settings_come_from_the_mapping_then_the_environment_then_dot_env(tmp_path, monkeypatch):
    (tmp_path / ".env").write_bytes(
        b"\xef\xbb\xbfMRLAB_IMAGE=saved\r\nMRLAB_PORT_PREFIX=30\r\nCOMPOSE_PROJECT_NAME=saved\r\n"
    )
    monkeypatch.setattr("mrlab.lab.settings.settings_folder", lambda: tmp_path)
    monkeypatch.delenv("MRLAB_IMAGE", raising=False)
    monkeypatch.setenv("MRLAB_PORT_PREFIX", "31")
    monkeypatch.setenv("COMPOSE_PROJECT_NAME", "exported")
    monkeypatch.setenv("COMPOSE_FILE", str(tmp_path / "of-another-project.yml"))

    settings = Lab({"COMPOSE_PROJECT_NAME": "given"}).requested

    assert (settings.image, settings.url(8088), settings.project) == ("saved", "http://localhost:31088", "given")
    assert "of-another-project" not in " ".join(settings.compose("down"))
