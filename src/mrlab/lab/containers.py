"""Inspects all of the lab's containers with one call to Docker."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Self

from mrlab.lab.docker import last_lines, try_docker
from mrlab.lab.settings import YARN_PORT, LabSettings
from mrlab.lab.versions import HadoopVersion, version_in
from mrlab.model.errors import MrlabError

MAX_WORKERS = 4
DAEMONS = ("namenode", "datanode", "resourcemanager", "nodemanager", "historyserver")
BASE_SERVICES = ("network", *DAEMONS, "submitter", "client")
_MASTERS = {"datanode": "namenode", "client": "namenode", "nodemanager": "resourcemanager"}


def worker_services(first: int, last: int) -> list[str]:
    return [f"{daemon}{number}" for number in range(first, last + 1) for daemon in ("datanode", "nodemanager")]


def services_for(workers: int) -> list[str]:
    return [*BASE_SERVICES, *worker_services(2, workers)]


def container_name(project: str, service: str) -> str:
    return f"{project}-{service}-1"


@dataclass(frozen=True, kw_only=True)
class Container:
    id: str
    # The state is created, running, paused, restarting, exited or dead.
    state: str
    started: datetime
    restarts: int
    # True if the container has not yet passed its health check, and still has time to.
    starting: bool
    # This is when its latest health check ended, if it passed.
    passed: datetime | None
    exit_code: int
    out_of_memory: bool
    image: str
    variables: Mapping[str, str] = field(repr=False)
    network_mode: str
    ports: tuple[int, ...]

    @classmethod
    def from_inspection(cls, found: Mapping[str, Any]) -> Self:
        state, host = found["State"], found["HostConfig"]
        health = state.get("Health") or {}
        checks = health["Log"] if health.get("Status") == "healthy" else []
        return cls(
            id=found["Id"],
            state=state["Status"],
            restarts=found["RestartCount"],
            starting=health.get("Status") == "starting",
            passed=datetime.fromisoformat(checks[-1]["End"]) if checks and not checks[-1]["ExitCode"] else None,
            started=datetime.fromisoformat(state["StartedAt"]),
            exit_code=state["ExitCode"],
            out_of_memory=state["OOMKilled"],
            image=found["Image"],
            variables=dict(text.partition("=")[::2] for text in found["Config"]["Env"]),
            network_mode=host["NetworkMode"],
            ports=tuple(int(port.partition("/")[0]) for port in host["PortBindings"] or ()),
        )

    @property
    def alive(self) -> bool:
        return self.state in ("running", "paused")

    @property
    def hadoop(self) -> HadoopVersion:
        return version_in(self.variables)


class Containers(dict[str, Container]):
    """Maps each service that has a container to that container."""

    @classmethod
    def inspect(cls, settings: LabSettings) -> Self:
        services = {container_name(settings.project, service): service for service in services_for(MAX_WORKERS)}
        done = try_docker("container", "inspect", *services, variables=settings.variables, timeout=30)
        if done.returncode and "no such container" not in done.stderr.lower():
            raise MrlabError("Docker could not list the lab's containers.", last_lines(done.stderr, 1))
        found = json.loads(done.stdout)
        return cls({services[each["Name"].lstrip("/")]: Container.from_inspection(each) for each in found})

    @property
    def prefix(self) -> str | None:
        """Gives the prefix of the ports that the lab has now, or None if it is not running."""
        if not self.is_alive("network"):
            return None
        yarn = next(port for port in self["network"].ports if port % 1000 == YARN_PORT % 1000)
        return "" if yarn == YARN_PORT else str(yarn // 1000)

    def is_alive(self, service: str) -> bool:
        return service in self and self[service].alive

    def is_cut_off(self, service: str) -> bool:
        """True if the service is still in the network namespace of an earlier start of `network`."""
        if service == "network" or service not in self:
            return False
        container, network = self[service], self.get("network")
        if network is None or container.network_mode != f"container:{network.id}":
            return True
        return container.alive and (not network.alive or container.started < network.started)

    def is_running(self, service: str) -> bool:
        return service in self and self[service].state == "running" and not self.is_cut_off(service)

    @property
    def healthy(self) -> bool:
        """True if the lab can run a job, for which the further workers are not needed."""
        return all(map(self.is_running, BASE_SERVICES)) and all(map(self._has_passed, BASE_SERVICES))

    def _has_passed(self, service: str) -> bool:
        """True if the latest health check passed, and came after the latest start of the service's master."""
        passed = self[service].passed
        return passed is not None and passed > self[_MASTERS.get(service, service)].started
