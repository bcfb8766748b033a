"""Finds a reducer that goes through a key's values twice."""

from collections.abc import Iterable, Sequence
from typing import ClassVar

from mrlab.checking.experiment import Experiments
from mrlab.checking.planning import StepUnderTest
from mrlab.checking.sample import Source
from mrlab.checking.step_run import StepRun
from mrlab.checking.topic import Cause, Fault
from mrlab.checking.topics.java.base import JavaTopic, in_words, remarks_of, vanishes
from mrlab.checking.trial import Evidence, Trial
from mrlab.engines.local.conditions import CombinerUse

VALUES_TWICE = Fault(
    "values-twice",
    "A key's values are read twice",
    "Hadoop streams a key's values, and cannot go back. The loop at {first} takes them all, so the one at {second} "
    "never gets any.",
    "Do both in one loop, or keep the values in a list during the first. Keep copies, such as `value.get()` or "
    "`new Text(value)`, since Hadoop reuses the object.",
)


class SecondLoop(JavaTopic):
    name = "second-loop"
    title = "values are read once"
    no_trials = "no job has a reducer"
    changes: ClassVar = {"rewinds": ""}
    faults = (VALUES_TWICE,)

    def trials(self, subject: StepUnderTest) -> Iterable[Trial]:
        if subject.has_reducer:
            yield self.trial(subject, rewinds=True)
        if subject.has_combiner:
            yield self.trial(subject, combiner=CombinerUse.ONCE, rewinds=True)

    def trials_for_a_crash(self, runs: Sequence[StepRun]) -> Iterable[Trial]:
        return [self.trial_of(runs[-1], rewinds=True)] if runs[-1].java else []

    def examine(self, experiments: Experiments, trial: Trial, source: Source) -> Evidence | None:
        """A loop that does get values for some keys only takes what an earlier one has left, and is no fault."""
        evidence = experiments.examine(trial, source)
        return evidence if evidence and remarks_of(evidence.changed[1], "second-loop") else None

    def cause(self, experiments: Experiments, evidence: Evidence) -> Cause:
        remark = remarks_of(evidence.changed[1], "second-loop")[0]
        fault = VALUES_TWICE.with_facts(first=in_words(remark.other_place), second=in_words(remark.place))
        return Cause(evidence, fault, None, remark.place)

    def explains(self, experiments: Experiments, own: Cause, other: Evidence) -> bool:
        return other.step == own.evidence.step and vanishes(experiments, other, rewinds=True)

    def labels(self, evidence: Evidence) -> Sequence[str]:
        return "on Hadoop", "if the values came again"
