"""Varies how often the combiner runs, and on which share of the values."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import ClassVar

from mrlab.checking.experiment import Experiments
from mrlab.checking.map_output import first_fields
from mrlab.checking.planning import StepUnderTest
from mrlab.checking.remedies import Remedy, first_that_works
from mrlab.checking.runner import TrialRunner
from mrlab.checking.step_run import StepRun
from mrlab.checking.topic import Cause, Fault, Topic
from mrlab.checking.topics.last_group import LAST_GROUP, late_group
from mrlab.checking.trial import Evidence, Trial
from mrlab.engines.local.conditions import CombinerUse, ValueOrder
from mrlab.text import listed

HADOOP_MAY = "Hadoop may run a combiner never, once or many times, on any share of a key's values."
_SAME_FORM = (
    "Make the mapper and the combiner write the same form, and have the combiner and the reducer read that form."
)
# For each use, these are its words in a finding and in the summary.
_WORDS = {
    CombinerUse.NEVER: ("no combiner", "never"),
    CombinerUse.ONCE: ("the combiner once", "once"),
    CombinerUse.TWICE: ("the combiner twice", "twice"),
    CombinerUse.PARTLY: ("half the values combined", "on half the values"),
}

COMBINER_PARTIAL = Fault(
    "combiner-partial",
    "The combiner is wrong on a share of the values",
    f"{HADOOP_MAY} An average of averages is not the average, and the same goes for a median, a count of "
    "distinct values, and a filter that needs the total.",
    "Have the combiner write what can be merged later, such as a sum and a count. Divide and filter in the "
    "reducer alone. If there is no such form, leave the combiner out.",
)
COMBINER_CHANGES = Fault(
    "combiner-changes",
    "The result changes when the combiner runs",
    f"{HADOOP_MAY} So the reducer must make the same of its output as of the lines that it stands for. It does "
    "not if it counts lines where it should add values, or if the combiner converts the values.",
    f"{_SAME_FORM} Convert in the mapper or in the reducer alone.",
)
COMBINER_TWICE = Fault(
    "combiner-twice",
    "The combiner goes wrong on its own output",
    f"{HADOOP_MAY} On large input it is run again on what it wrote before, so it must read that form, and add up "
    "the values where it now may count the lines.",
    _SAME_FORM,
)
COMBINER_FORMAT = Fault(
    "combiner-format",
    "The reducer cannot read what the combiner writes",
    f"{HADOOP_MAY} So the reducer gets the mapper's lines and the combiner's, mixed.",
    _SAME_FORM,
)
COMBINER_CRASH = Fault(
    "combiner-crash",
    "The combiner cannot read what the mapper writes",
    "A pipe test leaves the combiner out. Hadoop gives it the mapper's lines, sorted by key.",
    _SAME_FORM,
)
COMBINER_REQUIRED = Fault(
    "combiner-required",
    "The job works only if the combiner runs",
    f"{HADOOP_MAY} When it does not run, the reducer gets the mapper's own lines.",
    _SAME_FORM,
)
COMBINER_KEY = Fault(
    "combiner-key",
    "The combiner changes the key",
    "Hadoop neither sorts nor partitions again after a combiner. A changed key stays in the old key's place, "
    "and with the old key's reducer.",
    "Write each key as it was read, and change keys in the mapper. Hadoop cuts a combiner's lines at the first "
    "tab, unless stream.num.reduce.output.key.fields says that the key has more fields.",
)


class CombinerRuns(Topic):
    name = "combiner"
    varies_later_rounds = True
    renames_after_shrinking = True
    title = "how often the combiner runs"
    no_trials = "the job has none"
    changes: ClassVar = {"combiner": "|".join(CombinerUse)}
    faults = (
        COMBINER_PARTIAL,
        COMBINER_CHANGES,
        COMBINER_TWICE,
        COMBINER_FORMAT,
        COMBINER_CRASH,
        COMBINER_REQUIRED,
        COMBINER_KEY,
    )

    def trials(self, subject: StepUnderTest) -> Iterable[Trial]:
        if not subject.has_combiner:
            return
        once = CombinerUse.ONCE
        if subject.effort.thorough:
            yield self.trial(subject, combiner=once)
        yield from (self.trial(subject, cuts=cuts, combiner=once) for cuts in subject.coarse_cuts())
        yield self.trial(subject, combiner=CombinerUse.TWICE)
        yield self.trial(subject, combiner=CombinerUse.PARTLY)
        if subject.effort.thorough:
            yield self.trial(subject, cuts=subject.cuts_in_half(), order=ValueOrder.DESCENDING, combiner=once)
            # A key that the combiner changes stays in the old key's partition.
            yield from (self.trial(subject, reducers=count, combiner=once) for count in subject.reducer_counts()[:2])

    def cause(self, experiments: Experiments, evidence: Evidence) -> Cause:
        if evidence.control[-1].crash:
            return Cause(evidence, COMBINER_REQUIRED, "reducer")
        trial = evidence.trial
        # If the combiner does harm when it runs once on all of the values, no share of them is to blame.
        plain = replace(trial, varied=replace(trial.base, combiner=CombinerUse.ONCE))
        on_all_values = experiments.examine(plain, evidence.source)
        evidence = on_all_values or evidence
        return Cause(evidence, _fault(experiments, evidence, on_all_values is not None), "combiner")

    def remedies(self, cause: Cause) -> Iterable[Remedy]:
        if cause.fault is COMBINER_KEY:
            yield from _whole_key_remedies(cause.evidence.changed[0])
        yield Remedy(without_combiner=True, words="leaving the combiner out")

    def labels(self, evidence: Evidence) -> Sequence[str]:
        return [_WORDS[run.conditions.combiner][0] for run in evidence.changed]

    def describe(self, trials: Sequence[Trial]) -> str:
        uses = {CombinerUse.NEVER, *(trial.varied.combiner for trial in trials)}
        return listed(words for use, (_, words) in _WORDS.items() if use in uses)


def _fault(experiments: Experiments, evidence: Evidence, on_all_values: bool) -> Fault:
    control, varied = evidence.changed
    if evidence.trial.varied.combiner is CombinerUse.TWICE:
        return COMBINER_TWICE
    if varied.crash and varied.crash.incident.role == "combiner":
        return COMBINER_CRASH
    if _writes_new_keys(experiments.runner, varied):
        return COMBINER_KEY
    if varied.crash:
        return COMBINER_FORMAT
    if late_group(experiments.runner, control.with_reducer(control.streaming.combiner), control.rows):
        return LAST_GROUP
    if first_that_works(experiments, _whole_key_remedies(control), evidence.trial, evidence.source):
        return COMBINER_KEY
    return COMBINER_CHANGES if on_all_values else COMBINER_PARTIAL


def _writes_new_keys(runner: TrialRunner, run: StepRun) -> bool:
    combined = runner.reduce(run.with_reducer(None)).rows
    new_keys = first_fields(combined, b"\t") - first_fields(run.map_lines, run.keys.map_output.separator)
    return bool(new_keys) and all(b"\t" in row.rstrip(b"\t") for row in combined)


def _whole_key_remedies(run: StepRun) -> list[Remedy]:
    fields = run.keys.map_output.key_fields
    return [Remedy({"stream.num.reduce.output.key.fields": fields})] if fields > 1 else []
