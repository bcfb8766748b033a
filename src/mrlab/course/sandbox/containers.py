"""Starts a confined container for a submission, once it is known that Docker can confine one."""

import json
import secrets
from collections.abc import Sequence
from contextlib import suppress

from mrlab.course.sandbox.connection import Connection
from mrlab.course.sandbox.image import ensure_sandbox_image
from mrlab.course.sandbox.protocol import MB, MOST_DISK, MOST_MEMORY, MOST_PROCESSES
from mrlab.lab.docker import DockerUnusable, docker, inside_lab, require_docker, try_docker
from mrlab.lab.settings import LabSettings
from mrlab.model.errors import MrlabError
from mrlab.watcher import Watcher

_NEEDS_DOCKER = "Grading runs each submission in a container of its own, so that it cannot harm this machine."
# Docker and the system need this much beside the containers.
_SPARE_MEMORY = 400 * MB
# There is no --init, since the server must be the first process: Docker's own would lay the marker's pipes open.
_OPTIONS = (
    # The container ends with its standard input. Nothing reads its log, which would get a copy of all its output.
    *("--rm", "--interactive", "--init=false", "--log-driver=none", "--pull=never"),
    # Hadoop looks its own host name up, which takes long for any other where there is no network.
    *("--network=none", "--hostname=localhost"),
    *("--user=nobody", "--cap-drop=ALL", "--security-opt=no-new-privileges", "--cgroupns=private", "--ipc=private"),
    *("--read-only", f"--tmpfs=/tmp:exec,mode=1777,size={MOST_DISK},nr_inodes=100000"),
    *(f"--memory={MOST_MEMORY}", f"--memory-swap={MOST_MEMORY}", f"--pids-limit={MOST_PROCESSES}"),
)


class Containers:
    """Raises `MrlabError` if Docker cannot be used. Several threads may start containers."""

    def __init__(self, packages: Sequence[str], watcher: Watcher) -> None:
        if inside_lab():
            raise MrlabError(
                f"{_NEEDS_DOCKER} mrlab itself runs in a container here, and cannot start one.",
                "Run this command on the host, with Python 3.11 or later installed there.",
            )
        settings = LabSettings.read({})
        self._variables = settings.variables
        try:
            self.capacity = self._ask_capacity()
            self._image = ensure_sandbox_image(settings, packages, watcher)
        except DockerUnusable as reason:
            raise MrlabError(f"{_NEEDS_DOCKER} {reason.message}", reason.fix) from None

    def start(self) -> Connection:
        name = f"mrlab-sandbox-{secrets.token_hex(8)}"
        command = ["docker", "run", f"--name={name}", *_OPTIONS, self._image]
        return Connection(command, self._variables, remove=lambda: self._remove(name))

    def _remove(self, name: str) -> None:
        with suppress(DockerUnusable):  # An engine that starts again removes it.
            try_docker("rm", "--force", name, variables=self._variables)

    def _ask_capacity(self) -> int:
        """Returns how many containers fit on Docker's machine, even if each reaches its limit."""
        require_docker(self._variables)
        info = json.loads(docker("info", "--format={{json .}}", variables=self._variables))
        # Docker would only warn, and run the container with no such limit.
        if info["OSType"] == "linux" and not (info["MemoryLimit"] and info["PidsLimit"]):
            raise DockerUnusable(
                "This Docker engine cannot limit a container's memory and processes.",
                "`docker info` ends with warnings that say what it lacks. Rootless Docker needs cgroup v2 and systemd.",
            )
        return max(1, min(int(info["NCPU"]), (int(info["MemTotal"]) - _SPARE_MEMORY) // MOST_MEMORY))
