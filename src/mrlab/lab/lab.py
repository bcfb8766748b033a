"""Identifies one lab, and gives its addresses and containers."""

from collections.abc import Mapping, Sequence

from mrlab.lab.containers import Containers, container_name
from mrlab.lab.docker import inside_lab
from mrlab.lab.settings import HISTORY_PORT, KEY, PREFIX, YARN_PORT, LabSettings

_SUBMIT_FROM_INSIDE = ("/usr/bin/python3", "-I", "/opt/hadoop/libexec/submitter.py")


class Lab:
    """One Compose project. `environment` overrides the process's variables, and those override .env."""

    def __init__(self, environment: Mapping[str, str] | None = None) -> None:
        self.requested = LabSettings.read(environment or {})
        self._settings = self.requested if inside_lab() else None

    @property
    def settings(self) -> LabSettings:
        """Gives the requested settings, but with the Hadoop, the ports and the key that the running lab really has."""
        if self._settings is None:
            self.containers()
        assert self._settings
        return self._settings

    @property
    def hdfs_url(self) -> str:
        return self.settings.url(self.settings.hadoop.hdfs_port)

    @property
    def yarn_url(self) -> str:
        return self.settings.url(YARN_PORT)

    @property
    def history_url(self) -> str:
        return self.settings.url(HISTORY_PORT)

    def link(self, url: str) -> str:
        """Returns one of the lab's addresses as the user's browser needs it, which is with the key if there is one."""
        return self.settings.link(url)

    def containers(self) -> Containers:
        containers = Containers.inspect(self.requested)
        self._settings = self.requested
        if containers.prefix is not None:
            network = containers["network"]
            running = {PREFIX: containers.prefix, KEY: network.variables.get(KEY, "")}
            self._settings = self.requested.with_variables(running).with_hadoop(network.hadoop)
        return containers

    def is_ready(self) -> bool:
        """True if the lab runs the requested Hadoop, and can take a job. It costs one call to Docker."""
        return self.containers().healthy and self.settings.hadoop == self.requested.hadoop

    def client_command(self, words: Sequence[str]) -> list[str]:
        """Returns the command that runs `words` in `client`, which sees the checkout. HDFS takes it for root."""
        as_root = ["env", "MRLAB_HDFS_USER=root", *words]
        return as_root if inside_lab() else self._docker_exec("client", as_root)

    def submit_command(self, words: Sequence[str]) -> list[str]:
        """Returns the command that runs `words` in `submitter`, which sees none of the host's files."""
        return [*_SUBMIT_FROM_INSIDE, *words] if inside_lab() else self._docker_exec("submitter", words)

    def _docker_exec(self, service: str, words: Sequence[str]) -> list[str]:
        return ["docker", "exec", "-i", container_name(self.requested.project, service), *words]
