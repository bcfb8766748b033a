"""Runs a Java step again with no change at all."""

import re
from collections.abc import Iterable
from typing import ClassVar

from mrlab.checking.experiment import Experiments
from mrlab.checking.planning import StepUnderTest
from mrlab.checking.topic import Cause
from mrlab.checking.topics import rerun
from mrlab.checking.trial import Evidence, Trial

_ADDRESS = re.compile(rb"@[0-9a-f]{1,8}\b")

RANDOM = rerun.RANDOM._replace(
    explanation="Something in the job is random, reads the clock, or uses Object's own hashCode() or toString(). "
    "Hadoop runs a task again when it fails or is slow, and trusts it to write the same.",
    fix="Derive what should look random from the record itself, and pass a time through the Configuration.",
)
NO_TO_STRING = rerun.RANDOM._replace(
    name="no-to-string",
    title="The result shows an object's address, and not its fields",
    explanation="TextOutputFormat writes a key or a value by its toString(). A class with none of its own gives its "
    "name, an @ and a number that differs in every run.",
    fix="Override toString() in that class. For an array, write Arrays.toString() of it.",
)


class JavaRerun(rerun.Rerun):
    java = True
    changes: ClassVar = {"reruns": rerun.Rerun.changes["reruns"]}
    faults = (RANDOM, NO_TO_STRING)

    def trials(self, subject: StepUnderTest) -> Iterable[Trial]:
        return ()

    def cause(self, experiments: Experiments, evidence: Evidence) -> Cause:
        one, other = ([_ADDRESS.sub(b"", row) for row in run.rows] for run in evidence.changed)
        only_addresses = not evidence.crash and sorted(one) == sorted(other) and not evidence.order_only
        return Cause(evidence, NO_TO_STRING if only_addresses else RANDOM, None)

    def explains(self, experiments: Experiments, own: Cause, other: Evidence) -> bool:
        """Two runs that repeat the random step differ anyway, so their difference shows nothing more."""
        return other.step <= own.evidence.step and not other.crash and not other.is_one_run
