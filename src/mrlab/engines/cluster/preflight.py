"""What must hold before the lab can start. Each check raises an error that names the cause and the fix."""

import json
import os
import re
import shutil
import socket
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from mrlab.engines.cluster.docker import attempt, docker
from mrlab.engines.cluster.image import FREE_DISK
from mrlab.engines.cluster.problem import typed
from mrlab.engines.cluster.settings import PREFIX, PREFIXES, Settings, how_to_set
from mrlab.model.errors import MrlabError

GB = 1000**3
# Both for the health checks' start_interval.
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
    def ask(cls, settings: Settings) -> Self:
        # With a format, `docker info` succeeds even where no engine answers. `docker version` does not.
        docker("version", variables=settings.variables, timeout=30)
        info = json.loads(docker("info", "--format", "{{json .}}", variables=settings.variables))
        if "ServerVersion" not in info:
            raise MrlabError(
                "The `docker` command here belongs to another engine, such as Podman, which mrlab does not support.",
                "Install Docker from https://docs.docker.com/get-docker/ or use `--on local`.",
            )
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

    @property
    def exposes_loopback_ports(self) -> bool:
        """Before version 28, hosts on the same network can reach a port that is published on 127.0.0.1."""
        return sys.platform == "linux" and not self.desktop and not self.rootless and _numbers(self.version) < (28,)

    def check(self, workers: int) -> None:
        if _numbers(self.compose_version) < OLDEST_COMPOSE:
            raise MrlabError(
                f"The lab needs Docker Compose {'.'.join(map(str, OLDEST_COMPOSE))} or newer, and `docker compose` is "
                f"{self.compose_version or 'not installed'}.",
                "Update Docker Desktop, or see https://docs.docker.com/compose/install/linux/",
            )
        if _numbers(self.version) < (OLDEST_ENGINE,):
            raise MrlabError(
                f"The lab needs Docker Engine {OLDEST_ENGINE} or newer, and this one is {self.version}.",
                "Update Docker Desktop, or see https://docs.docker.com/engine/install/",
            )
        if self.system != "linux":
            raise MrlabError(
                "Docker is set to run Windows containers, and the lab's are Linux ones.",
                'Choose "Switch to Linux containers" in the menu of Docker Desktop\'s tray icon.',
            )
        needed = MEMORY_FOR_ONE_WORKER + (workers - 1) * MEMORY_PER_FURTHER_WORKER
        # A machine that is given 2 GB reports a little less.
        if self.memory < needed * 0.95:
            raise MrlabError(
                f"Docker has {self.memory / GB:.1f} GB of memory, and this lab needs {needed / GB:.1f} GB.",
                "Give it more: Settings > Resources in Docker Desktop, or `memory=` in .wslconfig on Windows.\n"
                + ("Or start fewer workers." if workers > 1 else "`--on local` needs much less."),
            )

    def check_disk(self, needed: int, purpose: str) -> None:
        """A disk inside a virtual machine cannot be seen from here. Hadoop reports on that one once it runs."""
        if os.path.isdir(self.folder) and (free := shutil.disk_usage(self.folder).free) < needed:
            raise MrlabError(
                f"Docker's disk ({self.folder}) has {free / GB:.2f} GB free, and {purpose} needs {needed / GB:.1f} GB.",
                FREE_DISK,
            )


def published_ports(settings: Settings) -> list[int]:
    config = json.loads(docker(*settings.compose("config", "--format", "json"), variables=settings.variables))
    return [int(port["published"]) for port in config["services"]["network"]["ports"]]


def is_free(port: int) -> bool:
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError:
        return False
    return True


def prefix_is_free(prefix: int, ports: Iterable[int]) -> bool:
    return all(is_free(prefix * 1000 + port % 1000) for port in ports)


def check_ports(settings: Settings) -> None:
    ports = published_ports(settings)
    taken = next((port for port in ports if not is_free(port)), None)
    if taken is None:
        return
    free = next((prefix for prefix in PREFIXES if prefix > 20 and prefix_is_free(prefix, ports)), None)
    raise MrlabError(
        f"The lab needs port {taken}, which is taken by {_holder(taken, settings)}.",
        f"Stop that, or move the lab: {how_to_set(f'{PREFIX}={free}' if free else PREFIX)}, and run {typed('up')}.",
    )


def _holder(port: int, settings: Settings) -> str:
    import psutil

    listing = attempt("ps", "--filter", f"publish={port}", "--format", "{{.Names}}", variables=settings.variables)
    if names := listing.stdout.split():
        return f"the container {names[0]}"
    try:
        for connection in psutil.net_connections("tcp"):
            if connection.pid and connection.laddr and connection.laddr.port == port:
                return f"{psutil.Process(connection.pid).name()} (process {connection.pid})"
    except psutil.Error:
        pass  # macOS shows other processes' ports to root alone.
    return "another program, or reserved by the system"


def _numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", version)[:3]))
