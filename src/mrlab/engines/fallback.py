"""The local engine, where it runs a job only because Docker cannot run the lab."""

from pathlib import Path

from mrlab.engines.local import LocalEngine
from mrlab.lab.docker import DockerUnusable
from mrlab.model.errors import MrlabError
from mrlab.model.job import JavaStep, Job
from mrlab.watcher import Watcher


class FallbackEngine(LocalEngine):
    """Refuses a Java job with Docker's reason. The usual advice, to use the lab, would lead nowhere."""

    def __init__(self, watcher: Watcher, reason: DockerUnusable) -> None:
        super().__init__(watcher)
        self._reason = reason

    def load(self, job: Job) -> list[tuple[Path, ...]]:
        if any(isinstance(step, JavaStep) for step in job.steps):
            raise MrlabError(f"A Java job needs the lab. {self._reason.message}", self._reason.fix)
        return super().load(job)
