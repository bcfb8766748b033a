"""Varies how often a Java job's combiner runs, and on which share of the values."""

from dataclasses import replace

from mrlab.checking.experiment import Experiments
from mrlab.checking.topic import Cause, Fault
from mrlab.checking.topics import combiner
from mrlab.checking.topics.java.base import JavaTopic, cause_in, trace_of
from mrlab.checking.trial import Evidence
from mrlab.engines.jvm.trace import JobTrace
from mrlab.engines.local.conditions import CombinerUse

_LEAVE_OUT = "Take `setCombinerClass` out of the driver, or write a combiner of its own that"
_SAME_FORM = f"{_LEAVE_OUT} writes just what the mapper does: the same key, and a value of the same type and form."

COMBINER_PARTIAL = combiner.COMBINER_PARTIAL._replace(
    fix=f"{_LEAVE_OUT} writes what can be merged later, such as a sum and a count. Divide and filter in the reducer."
)
COMBINER_CHANGES = combiner.COMBINER_CHANGES._replace(
    explanation=f"{combiner.HADOOP_MAY} So the reducer must make the same of its output as of the values that it "
    "stands for. It does not if it counts values where it should add them, or if the combiner converts them.",
    fix=_SAME_FORM,
)
COMBINER_TWICE = combiner.COMBINER_TWICE._replace(
    explanation=f"{combiner.HADOOP_MAY} On large input it is run again on what it wrote before.", fix=_SAME_FORM
)
COMBINER_FORMAT = combiner.COMBINER_FORMAT._replace(
    explanation=f"{combiner.HADOOP_MAY} So the reducer gets the mapper's values and the combiner's, mixed.",
    fix=_SAME_FORM,
)
COMBINER_CRASH = combiner.COMBINER_CRASH._replace(
    title="The combiner fails",
    explanation="The job works without it. A combiner reads what the mapper writes, and must write the same types.",
    fix=_SAME_FORM,
)
COMBINER_REQUIRED = combiner.COMBINER_REQUIRED._replace(
    explanation=f"{combiner.HADOOP_MAY} When it does not run, the reducer gets the mapper's own records.",
    fix="Have the mapper write what the reducer needs, so that the combiner only saves work.",
)
COMBINER_KEY = combiner.COMBINER_KEY._replace(
    explanation=f"{combiner.COMBINER_KEY.explanation} Nor need Hadoop run the combiner at all.",
    fix="Have the mapper write the key that the reducer needs, and the combiner write each key as it got it.",
)


class JavaCombinerRuns(JavaTopic, combiner.CombinerRuns):
    faults = (
        COMBINER_PARTIAL,
        COMBINER_CHANGES,
        COMBINER_TWICE,
        COMBINER_FORMAT,
        COMBINER_CRASH,
        COMBINER_REQUIRED,
        COMBINER_KEY,
    )

    def cause(self, experiments: Experiments, evidence: Evidence) -> Cause:
        trial = evidence.trial
        # If the combiner does harm when it runs once on all of the values, no share of them is to blame.
        plain = replace(trial, varied=replace(trial.base, combiner=CombinerUse.ONCE, job=trial.varied.job))
        on_all_values = experiments.examine(plain, evidence.source)
        evidence = on_all_values or evidence
        return cause_in(evidence, _fault(experiments, evidence, on_all_values is not None), "combiner")


def _fault(experiments: Experiments, evidence: Evidence, on_all_values: bool) -> Fault:
    control, varied = evidence.changed
    if evidence.trial.varied.combiner is CombinerUse.TWICE:
        return COMBINER_TWICE
    if varied.crash and varied.crash.incident.role == "combiner":
        return COMBINER_CRASH
    if _writes_new_keys(trace_of(experiments.runner, varied)):
        return COMBINER_KEY
    if control.crash:
        return COMBINER_REQUIRED
    if varied.crash:
        return COMBINER_FORMAT
    return COMBINER_CHANGES if on_all_values else COMBINER_PARTIAL


def _writes_new_keys(trace: JobTrace) -> bool:
    for stage in (stage for stage in trace.stages if stage.role == "combiner"):
        given = {trace.records[at].key for group in stage.groups for at in group}
        if any(trace.records[at].key not in given for at in stage.written):
            return True
    return False
