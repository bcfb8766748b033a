"""Runs Docker Compose on the lab's files."""

import json
import re
from typing import Any

from mrlab.lab.docker import FREE_DISK, docker, last_lines, try_docker
from mrlab.lab.settings import LabSettings
from mrlab.model.errors import MrlabError

START_SECONDS = 300
ALL_PROFILES = ("--profile", "*")
# Docker Desktop and each generation of Docker Engine have their own words for a port that they cannot publish.
_REFUSED_PORT = re.compile(r"(?:exposing port TCP|Bind for|listen tcp4?|bind host port(?: for)?) [\d.]+:(\d+)")


class PortRefused(MrlabError):
    def __init__(self, port: int, output: str) -> None:
        super().__init__(f"Docker could not publish port {port}.", output)
        self.port = port


def compose(settings: LabSettings, *words: str) -> None:
    done = try_docker(*settings.compose(*words), variables=settings.variables, timeout=START_SECONDS)
    if "no space left on device" in done.stderr.lower():
        raise MrlabError("Docker's disk is full.", FREE_DISK)
    if not done.returncode:
        return
    if refused := _REFUSED_PORT.search(done.stderr):
        raise PortRefused(int(refused[1]), last_lines(done.stderr, 1))
    raise MrlabError("Docker Compose failed.", last_lines(done.stderr, 3))


def network_service(settings: LabSettings) -> dict[str, Any]:
    """Returns the service that builds the image and publishes the web ports, with all settings filled in."""
    config = json.loads(docker(*settings.compose("config", "--format", "json"), variables=settings.variables))
    return dict(config["services"]["network"])
