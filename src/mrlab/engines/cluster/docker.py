"""Calls the `docker` command, and says why when it does not answer."""

import os
import subprocess
import sys
from collections.abc import Mapping
from enum import Enum, auto

from mrlab.model.errors import MrlabError

# The image keeps a copy of the hadoop/ folder that it was built from.
IMAGE_SOURCE = "/usr/share/mrlab/source"
_WITHOUT_DOCKER = "`--on local` runs streaming jobs without Docker."


class DockerState(Enum):
    RUNNING = auto()
    STOPPED = auto()
    MISSING = auto()


class DockerMissing(MrlabError):
    def __init__(self) -> None:
        super().__init__(
            "Docker is not installed: there is no `docker` command on PATH.",
            f"Install it from https://docs.docker.com/get-docker/\n{_WITHOUT_DOCKER}",
        )


def inside_lab() -> bool:
    """In one of the lab's own containers, `hadoop` is on PATH and Docker is out of reach."""
    return os.path.isdir(IMAGE_SOURCE)


def docker_state() -> DockerState:
    if inside_lab():
        return DockerState.RUNNING
    try:
        docker("version", "--format", "{{.Server.Version}}", timeout=5)
    except DockerMissing:
        return DockerState.MISSING
    except MrlabError:
        return DockerState.STOPPED
    return DockerState.RUNNING


def attempt(
    *words: str, variables: Mapping[str, str] | None = None, timeout: float = 60
) -> subprocess.CompletedProcess[str]:
    """Leaves a failure of the command itself to the caller."""
    try:
        done = subprocess.run(
            ["docker", *words],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            env=variables,
            timeout=timeout,
        )
    except FileNotFoundError:
        raise DockerMissing from None
    except subprocess.TimeoutExpired:
        raise MrlabError(
            f"Docker did not answer `docker {words[0]}` within {timeout:.0f} s.", "Restart Docker, and try again."
        ) from None
    if done.returncode:
        _raise_if_unreachable(done.stderr)
    return done


def docker(*words: str, variables: Mapping[str, str] | None = None, timeout: float = 60) -> str:
    done = attempt(*words, variables=variables, timeout=timeout)
    if done.returncode:
        raise MrlabError(f"`docker {words[0]}` failed.", last_lines(done.stderr or done.stdout))
    return done.stdout


def last_lines(text: str, count: int = 8) -> str:
    return "\n".join(text.strip().splitlines()[-count:])


def _raise_if_unreachable(said: str) -> None:
    said = said.lower()
    if "permission denied while trying to connect" in said:
        raise MrlabError(
            "Docker is running, but your user is not allowed to use it.",
            f"Run `sudo usermod -aG docker $USER`, then log out and in again.\n{_WITHOUT_DOCKER}",
        )
    signs = ("cannot connect to the docker daemon", "failed to connect to the docker api", "error during connect")
    if any(sign in said for sign in signs):
        start = "Start Docker Desktop and wait until it is ready"
        if sys.platform == "linux":
            start = "Start it with `sudo systemctl start docker`, or open Docker Desktop"
        raise MrlabError("The Docker engine is not running.", f"{start}, then try again.\n{_WITHOUT_DOCKER}")
