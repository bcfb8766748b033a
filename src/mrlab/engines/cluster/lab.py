"""The lab as the rest of mrlab sees it. What a healthy lab does not need is imported where it is used."""

from collections.abc import Mapping, Sequence

from mrlab.engines.base import Watcher
from mrlab.engines.cluster.containers import Containers, container_name
from mrlab.engines.cluster.docker import inside_lab
from mrlab.engines.cluster.problem import Problem
from mrlab.engines.cluster.settings import HDFS_PORT, HISTORY_PORT, YARN_PORT, Settings


class Lab:
    """One Compose project. `environment` overrides the process's variables, and those override .env."""

    def __init__(self, environment: Mapping[str, str] | None = None) -> None:
        self.asked = Settings.read(environment or {})
        self._settings = self.asked if inside_lab() else None

    @property
    def settings(self) -> Settings:
        """As asked for, but on the ports that the lab really has."""
        if self._settings is None:
            self.containers()
        assert self._settings
        return self._settings

    @property
    def hdfs_url(self) -> str:
        return self.settings.url(HDFS_PORT)

    @property
    def yarn_url(self) -> str:
        return self.settings.url(YARN_PORT)

    @property
    def history_url(self) -> str:
        return self.settings.url(HISTORY_PORT)

    def containers(self) -> Containers:
        containers = Containers.inspect(self.asked)
        self._settings = self.asked if containers.prefix is None else self.asked.with_prefix(containers.prefix)
        return containers

    def client_command(self, words: Sequence[str]) -> list[str]:
        if inside_lab():
            return list(words)
        return ["docker", "exec", "-i", container_name(self.asked.project, "client"), *words]

    def ensure_running(self, watcher: Watcher | None = None) -> None:
        """Starts or repairs the lab if it needs that, and returns when it can run a job."""
        if not (inside_lab() or self.containers().healthy):
            self.repair(watcher or Watcher())

    def repair(self, watcher: Watcher) -> None:
        """Asks the daemons themselves, since Docker's health checks can be seconds behind."""
        from mrlab.engines.cluster.lifecycle import repair

        if not inside_lab():
            repair(self, watcher)

    def problems(self) -> list[Problem]:
        from mrlab.engines.cluster.health import find_problems

        return find_problems(self)
