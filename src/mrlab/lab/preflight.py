"""Checks what the lab needs before it starts. Each check raises an error that names the cause and the fix."""

import json
import os
import re
import shutil
from dataclasses import dataclass
from typing import Self

from mrlab.lab import image
from mrlab.lab.docker import ANSWER_SECONDS, FREE_DISK, DockerUnusable, docker, inside_lab, require_docker
from mrlab.lab.lab import Lab
from mrlab.lab.settings import LabSettings

GB = 1000**3
# The health checks' start_interval needs these versions.
OLDEST_COMPOSE = (2, 20, 2)
OLDEST_ENGINE = 25
MEMORY_FOR_ONE_WORKER = 2 * GB
MEMORY_PER_FURTHER_WORKER = GB // 2
DISK_TO_BUILD = 2 * GB
DISK_TO_START = GB // 5


@dataclass(frozen=True, kw_only=True)
class DockerEngine:
    version: str
    compose_version: str
    system: str
    desktop: bool
    rootless: bool
    memory: int
    folder: str

    @classmethod
    def ask(cls, settings: LabSettings) -> Self:
        # With a format, `docker info` succeeds even where no engine answers. `docker version` does not.
        require_docker(settings.variables)
        info = json.loads(docker("info", "--format", "{{json .}}", variables=settings.variables))
        plugins = {plugin["Name"]: plugin.get("Version", "") for plugin in info["ClientInfo"]["Plugins"] or ()}
        return cls(
            version=info["ServerVersion"],
            compose_version=plugins.get("compose", ""),
            system=info["OSType"],
            desktop="Docker Desktop" in info["OperatingSystem"],
            rootless="name=rootless" in (info["SecurityOptions"] or ()),
            memory=info["MemTotal"],
            folder=info["DockerRootDir"],
        )

    def check(self, workers: int) -> None:
        if _is_older(self.version, (OLDEST_ENGINE,)):
            raise DockerUnusable(
                f"The lab needs Docker Engine {OLDEST_ENGINE} or newer, and this one is {self.version}.",
                "Update Docker Desktop, or see https://docs.docker.com/engine/install/",
            )
        if not self.compose_version or _is_older(self.compose_version, OLDEST_COMPOSE):
            fix = "Update Docker Desktop, or see https://docs.docker.com/compose/install/linux/"
            if not self.compose_version and (separate := shutil.which("docker-compose")):
                fix = f"If {separate} is new enough, link it into ~/.docker/cli-plugins/.\nOtherwise: {fix}"
            raise DockerUnusable(
                f"The lab needs Docker Compose {'.'.join(map(str, OLDEST_COMPOSE))} or newer, and `docker compose` is "
                f"{self.compose_version or 'not installed'}.",
                fix,
            )
        if self.system != "linux":
            raise DockerUnusable(
                "Docker is set to run Windows containers, and the lab's are Linux ones.",
                'Choose "Switch to Linux containers" in the menu of Docker Desktop\'s tray icon.',
            )
        needed = MEMORY_FOR_ONE_WORKER + (workers - 1) * MEMORY_PER_FURTHER_WORKER
        # A machine that is given 2 GB reports a little less.
        if self.memory < needed * 0.95:
            raise DockerUnusable(
                f"Docker has {self.memory / GB:.1f} GB of memory, and this lab needs {needed / GB:.1f} GB.",
                "Give it more: Settings > Resources in Docker Desktop, or `memory=` in .wslconfig on Windows."
                + (" Or start fewer workers." if workers > 1 else ""),
            )

    def check_disk(self, needed: int, purpose: str) -> None:
        """Checks Docker's disk if it is on this machine. Hadoop reports on a virtual machine's disk once it runs."""
        if os.path.isdir(self.folder) and (free := shutil.disk_usage(self.folder).free) < needed:
            raise DockerUnusable(
                f"Docker's disk ({self.folder}) has {free / GB:.2f} GB free, and {purpose} needs {needed / GB:.1f} GB.",
                FREE_DISK,
            )


def why_the_lab_cannot_run() -> DockerUnusable | None:
    """Returns what keeps Docker from running the lab. A lab that runs already needs no checks."""
    if inside_lab():
        return None
    try:
        require_docker(timeout=ANSWER_SECONDS)
        lab = Lab()
        if not lab.containers().is_alive("network"):
            engine = DockerEngine.ask(lab.requested)
            engine.check(1)
            engine.check_disk(DISK_TO_START, "the lab")
            if not image.exists(lab.requested):
                engine.check_disk(DISK_TO_BUILD, "building the image")
    except DockerUnusable as reason:
        return reason
    return None


def _is_older(version: str, oldest: tuple[int, ...]) -> bool:
    """A build that has no number, such as conda-forge's Compose `dev`, is taken to be new enough."""
    numbers = re.match(r"v?(\d+(?:\.\d+)+)", version)
    return numbers is not None and tuple(map(int, numbers[1].split("."))) < oldest
