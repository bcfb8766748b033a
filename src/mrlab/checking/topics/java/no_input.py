"""Starts a Java reducer, and a Java mapper, that gets no input. Its `cleanup` runs all the same."""

from collections.abc import Iterable, Sequence

from mrlab.checking.experiment import Experiments
from mrlab.checking.planning import StepUnderTest
from mrlab.checking.runner import TrialRunner
from mrlab.checking.sample import Source
from mrlab.checking.step_run import StepRun
from mrlab.checking.topic import Cause
from mrlab.checking.topics import empty_split, idle_reducer
from mrlab.checking.topics.java.base import JavaTopic, mapper_inputs
from mrlab.checking.trial import Evidence, Trial
from mrlab.text import counted

IDLE_REDUCER = idle_reducer.IDLE_REDUCER._replace(
    fix="Have `cleanup` expect that `reduce` was never called: a best-so-far may be null, and a count may be 0."
)
EMPTY_SPLIT = empty_split.EMPTY_SPLIT._replace(
    fix="Have `cleanup` expect that `map` was never called, and write a total or a best-so-far only if there was one."
)


class JavaIdleReducer(JavaTopic, idle_reducer.IdleReducer):
    faults = (IDLE_REDUCER,)

    def examine(self, experiments: Experiments, trial: Trial, source: Source) -> Evidence | None:
        """A driver may fail on the empty result, which is not what Hadoop can do to it."""
        evidence = experiments.contrast(trial, source, crashes_only=True)
        return evidence if evidence and evidence.crash and evidence.crash.incident.role == "reducer" else None

    def sharpen(self, experiments: Experiments, evidence: Evidence) -> Evidence:
        return evidence

    def cause(self, experiments: Experiments, evidence: Evidence) -> Cause:
        return Cause(evidence, IDLE_REDUCER, "reducer")

    def caveat(self, cause: Cause) -> str | None:
        jobs = cause.evidence.changed[1].hadoop_jobs
        if jobs and jobs[-1].fixed_reducers and jobs[-1].reducers == 1:
            return "The job's one reducer is started even if the mappers write nothing, as on an empty input."
        return None

    def reducers_that_show(self, experiments: Experiments, evidence: Evidence, source: Source) -> int | None:
        return None


class JavaEmptySplit(JavaTopic, empty_split.EmptySplit):
    faults = (EMPTY_SPLIT,)

    def trials(self, subject: StepUnderTest) -> Iterable[Trial]:
        return [self.trial(subject, empty_split=True)] if subject.cuttable_files else []

    def explains(self, experiments: Experiments, own: Cause, other: Evidence) -> bool:
        return empty_split.EmptySplit.explains(self, experiments, own, other)

    def labels(self, evidence: Evidence) -> Sequence[str]:
        return counted(evidence.changed[0].hadoop_job.map_tasks, "mapper"), "one more, with an empty split"

    def task_inputs(self, runner: TrialRunner, run: StepRun) -> tuple[str, list[Sequence[bytes]]]:
        return "mapper", mapper_inputs(runner, run)
