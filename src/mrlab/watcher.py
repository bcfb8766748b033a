"""The interface through which a run reports its progress."""

from collections.abc import Sequence
from typing import NamedTuple

from mrlab.model.failure import Incident
from mrlab.model.job import Job, Step
from mrlab.model.result import LoopReport, StepReport


class Amount(NamedTuple):
    files: int
    bytes: int


class Watcher:
    """Receives the events of a run. This base class ignores them."""

    def uploading(self, done: Amount, total: Amount) -> None:
        """Reports how much of the local input is in HDFS. The first report has nothing done."""

    def uploaded(self, total: Amount) -> None: ...

    def step_started(self, job: Job, step: Step) -> None: ...

    def command(self, words: Sequence[str]) -> None:
        """Reports a `hadoop` command that the engine runs, or that would do what the engine does."""

    def progress(self, mapped: float, reduced: float) -> None:
        """Reports how much of each phase is done, from 0 to 1."""

    def note(self, text: str) -> None: ...

    def task_stuck(self, incident: Incident) -> None:
        """Reports where a Java task has stood still for some seconds. The task runs on."""

    def step_finished(self, report: StepReport) -> None: ...

    def round_finished(self, report: LoopReport) -> None: ...
