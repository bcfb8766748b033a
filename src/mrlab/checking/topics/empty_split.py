"""Adds a mapper that gets no input."""

from collections.abc import Iterable, Sequence
from typing import ClassVar

from mrlab.checking.experiment import Experiments
from mrlab.checking.planning import StepUnderTest
from mrlab.checking.remedies import Remedy
from mrlab.checking.runner import TrialRunner
from mrlab.checking.step_run import StepRun
from mrlab.checking.topic import Cause, Fault, Topic
from mrlab.checking.topics.splits import single_mapper_caveat, split_lines
from mrlab.checking.trial import Evidence, Trial
from mrlab.text import counted

EMPTY_SPLIT = Fault(
    "empty-split",
    "The mapper goes wrong when it gets no input",
    "Hadoop starts a mapper for an empty file, and for a split in which no line begins. What that mapper writes "
    "goes into the result, and its crash fails the whole job.",
    "Expect no line at all, and write a total or a best-so-far only if there was one.",
)


class EmptySplit(Topic):
    name = "empty-split"
    title = "a mapper with no input"
    no_trials = "no mapper can be affected"
    changes: ClassVar = {"empty_split": ""}
    faults = (EMPTY_SPLIT,)
    role = "mapper"

    def trials(self, subject: StepUnderTest) -> Iterable[Trial]:
        if subject.has_mapper and (subject.cuttable_files or not subject.run.reads_the_input):
            yield self.trial(subject, empty_split=True)

    def explains(self, experiments: Experiments, own: Cause, other: Evidence) -> bool:
        """To a filter, a split in which no line matches is as good as empty."""
        crash = own.evidence.crash
        return bool(crash and other.crash and crash.is_like(other.crash))

    def remedies(self, cause: Cause) -> Iterable[Remedy]:
        # A program that fails without a word, as grep does when it finds nothing, may only be reporting that.
        if (crash := cause.evidence.crash) and not crash.incident.stderr:
            yield Remedy({"stream.non.zero.exit.is.failure": "false"})

    def caveat(self, cause: Cause) -> str | None:
        return single_mapper_caveat(cause)

    def labels(self, evidence: Evidence) -> Sequence[str]:
        return counted(len(split_lines(evidence.changed[0])), "mapper"), "one more, with an empty split"

    def task_inputs(self, runner: TrialRunner, run: StepRun) -> tuple[str, list[Sequence[bytes]]]:
        return "mapper", split_lines(run)
