"""Calls the `docker` command, and says why when it does not answer."""

import os
import re
import subprocess
import sys
from collections.abc import Mapping
from enum import Enum, auto

from mrlab.model.errors import MrlabError

# The image keeps a copy of the hadoop/ folder that it was built from.
IMAGE_SOURCE = "/usr/share/mrlab/source"
# An engine that takes longer than this to give its version is taken for stopped.
ANSWER_SECONDS = 5
FREE_DISK = (
    "Free some space: `docker system df` shows what Docker holds. Docker Desktop has its own limit, in Settings."
)


class DockerState(Enum):
    RUNNING = auto()
    STOPPED = auto()
    MISSING = auto()


class DockerUnusable(MrlabError):
    """Docker cannot run the lab, for a reason that does not keep the local engine from running a job."""

    def __init__(self, reason: str, fix: str) -> None:
        super().__init__(reason, f"{fix}\n`--on local` runs streaming jobs without Docker.")
        self.fix = fix


class DockerMissing(DockerUnusable):
    def __init__(self) -> None:
        super().__init__(
            "Docker is not installed: there is no `docker` command on PATH.",
            "Install it from https://docs.docker.com/get-docker/",
        )


def inside_lab() -> bool:
    """True in one of the lab's own containers, where `hadoop` is on PATH and Docker is out of reach."""
    return os.path.isdir(IMAGE_SOURCE)


def docker_state() -> DockerState:
    if inside_lab():
        return DockerState.RUNNING
    try:
        require_docker(timeout=ANSWER_SECONDS)
    except DockerMissing:
        return DockerState.MISSING
    except MrlabError:
        return DockerState.STOPPED
    return DockerState.RUNNING


def require_docker(variables: Mapping[str, str] | None = None, timeout: float = 30) -> None:
    """Raises unless an engine answers, and is Docker's."""
    done = try_docker("version", variables=variables, timeout=timeout)
    # Podman can stand in for the command, or for the engine behind it. Either way it names itself here.
    if re.search(r"Podman Engine|connect to Podman", done.stdout + done.stderr):
        raise DockerUnusable(
            "The `docker` command here leads to Podman, which cannot run the lab.",
            "Install Docker from https://docs.docker.com/get-docker/",
        )
    if done.returncode:
        raise DockerUnusable(f"`docker version` failed: {last_lines(done.stderr, 1)}", "Restart or update Docker.")


def try_docker(
    *words: str, variables: Mapping[str, str] | None = None, timeout: float = 60, stdin: str = ""
) -> subprocess.CompletedProcess[str]:
    """Runs `docker`. It raises only if Docker cannot be reached, and leaves other failures to the caller."""
    try:
        done = subprocess.run(
            ["docker", *words],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            env=variables,
            timeout=timeout,
        )
    except FileNotFoundError:
        raise DockerMissing from None
    except subprocess.TimeoutExpired:
        raise DockerUnusable(
            f"Docker did not answer `docker {words[0]}` within {timeout:.0f} s.", "Restart Docker, and try again."
        ) from None
    if done.returncode:
        _raise_if_unreachable(done.stderr)
    return done


def docker(*words: str, variables: Mapping[str, str] | None = None, timeout: float = 60, stdin: str = "") -> str:
    done = try_docker(*words, variables=variables, timeout=timeout, stdin=stdin)
    if done.returncode:
        raise MrlabError(f"`docker {words[0]}` failed.", last_lines(done.stderr or done.stdout))
    return done.stdout


def last_lines(text: str, count: int = 8) -> str:
    return "\n".join(text.strip().splitlines()[-count:])


def _raise_if_unreachable(output: str) -> None:
    output = output.lower()
    if "permission denied while trying to connect" in output:
        raise DockerUnusable(
            "Docker is running, but your user is not allowed to use it.",
            "Run `sudo usermod -aG docker $USER`, then log out and in again.",
        )
    if re.search(r"//\./pipe/\S+ access is denied", output):
        raise DockerUnusable(
            "Docker is running, but your user is not allowed to use it.",
            "Have an administrator add you to the group docker-users, then sign out and in again.",
        )
    signs = ("cannot connect to the docker daemon", "failed to connect to the docker api", "error during connect")
    if any(sign in output for sign in signs):
        start = "Start Docker Desktop and wait until it is ready"
        if sys.platform == "linux":
            start = "Start it with `sudo systemctl start docker`, or open Docker Desktop"
        raise DockerUnusable("The Docker engine is not running.", f"{start}, then try again.")
