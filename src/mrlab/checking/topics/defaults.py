"""Runs the job as `mrlab run` would, which finds what only several changes together show."""

from collections.abc import Iterable, Sequence
from typing import ClassVar

from mrlab.checking.planning import Effort
from mrlab.checking.runner import TrialRunner
from mrlab.checking.step_run import HADOOP_DEFAULTS, StepRun
from mrlab.checking.topic import Fault, Topic
from mrlab.checking.trial import Evidence, Trial

DEFAULTS = Fault(
    "defaults",
    "The result under Hadoop's defaults differs from that of the simplest run",
    "No single change shows this, but together they do: two mappers for a file, the combiner, the job's own "
    "number of reducers, and values in Hadoop's order.",
    "`mrlab explain` draws this run: follow the key of a row that differs.",
)


class Defaults(Topic):
    name = "defaults"
    title = "Hadoop's defaults"
    changes: ClassVar = {"defaults": ""}
    faults = (DEFAULTS,)

    def last_trials(self, baseline: Sequence[StepRun], effort: Effort, found_a_fault: bool) -> Iterable[Trial]:
        if effort.thorough and not found_a_fault:
            java = any(run.is_java for run in baseline)
            yield Trial(self.name, None, baseline[0].conditions, HADOOP_DEFAULTS, changed="defaults", java=java)

    def labels(self, evidence: Evidence) -> Sequence[str]:
        return "the simplest run", "with Hadoop's defaults"

    def task_inputs(self, runner: TrialRunner, run: StepRun) -> tuple[str, list[Sequence[bytes]]]:
        return "reducer", []
