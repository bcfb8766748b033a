"""Finds a `map`, `reduce`, `setup` or `cleanup` that overrides nothing, so that Hadoop never calls it."""

from typing import ClassVar

from mrlab.checking.experiment import Experiments
from mrlab.checking.report import Run
from mrlab.checking.topic import Cause, Fault
from mrlab.checking.topics.java.base import RemarkTopic, remarks_of, simple_name
from mrlab.checking.trial import Evidence

_INSTEAD = {
    "map": "The inherited `map` runs instead, which writes each input record as it is.",
    "reduce": "The inherited `reduce` runs instead, which writes each value with its key as it is.",
}

OVERRIDES_NOTHING = Fault(
    "overrides-nothing",
    "A method overrides nothing, so Hadoop never calls it",
    "{owner} has `{written}`, and Hadoop calls `{wanted}`. {instead}",
    "Give the method that name and those types, and put `@Override` before it. The compiler then finds such a slip.",
)


class Overrides(RemarkTopic):
    name = "overrides"
    title = "Hadoop calls your methods"
    no_trials = "the job has no Java"
    changes: ClassVar = {"overrides": ""}
    faults = (OVERRIDES_NOTHING,)
    depends_on_input = False
    remark_kind = "overrides-nothing"
    probe_name = "overrides"

    def cause(self, experiments: Experiments, evidence: Evidence) -> Cause:
        remark = remarks_of(evidence.changed[0], self.remark_kind)[0]
        instead = _INSTEAD.get(remark.facts["method"], "The inherited one does nothing.")
        fault = OVERRIDES_NOTHING.with_facts(
            owner=simple_name(remark.place.class_name), instead=instead, **remark.facts
        )
        return Cause(evidence, fault, None, remark.place)

    def explains(self, experiments: Experiments, own: Cause, other: Evidence) -> bool:
        """The job that ran is not the one that was written, so nothing else that it shows is worth a finding."""
        return other.step == own.evidence.step and not other.is_one_run

    def sides(self, evidence: Evidence) -> list[Run]:
        return []
