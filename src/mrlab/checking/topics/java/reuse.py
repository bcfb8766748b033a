"""Finds a Writable that is kept after Hadoop has filled it with the next record."""

from collections.abc import Iterable, Sequence
from typing import ClassVar

from mrlab.checking.experiment import Experiments
from mrlab.checking.planning import StepUnderTest
from mrlab.checking.runner import TrialRunner
from mrlab.checking.step_run import StepRun
from mrlab.checking.topic import Cause, Fault
from mrlab.checking.topics.java.base import JavaTopic, cause_in, mapper_inputs, vanishes
from mrlab.checking.trial import Evidence, Trial
from mrlab.engines.local.conditions import CombinerUse, ValueOrder

KEPT_WRITABLE = Fault(
    "kept-writable",
    "A Writable is kept after Hadoop has read the next record into it",
    "Hadoop hands over the same key object and the same value object every time, with new contents. Whatever keeps "
    "one, such as a list, a map or a best-so-far, holds the latest record and not the one that it was given.",
    "Keep a copy: `new Text(value)`, `value.get()`, `value.toString()`, or "
    "`WritableUtils.clone(value, context.getConfiguration())`.",
)


class ObjectReuse(JavaTopic):
    name = "reuse"
    title = "Hadoop's reuse of objects"
    no_trials = "the job has no Java"
    changes: ClassVar = {"copies": "mapper|combiner|reducer"}
    faults = (KEPT_WRITABLE,)

    def trials(self, subject: StepUnderTest) -> Iterable[Trial]:
        yield self.trial(subject, copies="mapper")
        if subject.has_reducer:
            # A kept value ends as the last one, which is right by luck for a maximum in one of these orders.
            for order in (subject.run.conditions.order, ValueOrder.DESCENDING):
                yield self.trial(subject, order=order, copies="reducer")
                if subject.has_combiner:
                    yield self.trial(subject, order=order, combiner=CombinerUse.ONCE, copies="combiner")

    def cause(self, experiments: Experiments, evidence: Evidence) -> Cause:
        return cause_in(evidence, KEPT_WRITABLE, evidence.trial.varied.copies)

    def explains(self, experiments: Experiments, own: Cause, other: Evidence) -> bool:
        """One class is often both the combiner and the reducer."""
        return other.step == own.evidence.step and vanishes(experiments, other, copies="mapper+combiner+reducer")

    def labels(self, evidence: Evidence) -> Sequence[str]:
        return "on Hadoop", "if each record were a new object"

    def task_inputs(self, runner: TrialRunner, run: StepRun) -> tuple[str, list[Sequence[bytes]]]:
        return super().task_inputs(runner, run) if run.hadoop_job.reducers else ("mapper", mapper_inputs(runner, run))

    def trials_for_a_crash(self, runs: Sequence[StepRun]) -> Iterable[Trial]:
        return [self.trial_of(runs[-1], copies=role) for role in ("mapper", "reducer") if runs[-1].java]
