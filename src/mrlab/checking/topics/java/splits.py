"""Varies where a Java job's input is cut into splits."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from mrlab.checking.experiment import Experiments
from mrlab.checking.planning import StepUnderTest
from mrlab.checking.runner import TrialRunner
from mrlab.checking.sample import Source, only
from mrlab.checking.step_run import StepRun
from mrlab.checking.topic import Cause
from mrlab.checking.topics import splits
from mrlab.checking.topics.java.base import JavaTopic, cause_in, is_one_job, mapper_inputs, trace_of, vanishes
from mrlab.checking.topics.java.static_fields import static_state
from mrlab.checking.trial import Evidence, Trial
from mrlab.engines.jvm.trace import JobTrace
from mrlab.text import counted

_WHEN = " A Java job gets a second mapper for a file at 128 MB, so small input never shows this."

FIRST_LINE_LOST = splits.FIRST_LINE_LOST._replace(
    explanation=splits.FIRST_LINE_LOST.explanation + _WHEN,
    fix="Tell the heading by its offset, which is the key that `map` gets: `if (key.get() == 0) return;`.",
)
MAPPER_STATE = splits.MAPPER_STATE._replace(explanation=splits.MAPPER_STATE.explanation + _WHEN)
MAPPER_NEEDS_START = splits.MAPPER_NEEDS_START._replace(
    explanation=splits.MAPPER_NEEDS_START.explanation + _WHEN,
    fix="Make each line readable on its own. If a file must be read whole, use an InputFormat whose `isSplitable` "
    "returns false.",
)


class JavaSplits(JavaTopic, splits.Splits):
    faults = (FIRST_LINE_LOST, MAPPER_STATE, MAPPER_NEEDS_START, splits.PART_ORDER)

    def examine(self, experiments: Experiments, trial: Trial, source: Source) -> Evidence | None:
        if trial.changed == "cuts":
            return experiments.examine(trial, source)
        # Among many lines, one that is lost seldom changes a maximum or a list of distinct values. Among few it does.
        for file in source[: splits.FILES_PROBED]:
            numbers = file.numbers[: splits.FEW_LINES]
            others = (number for other in source if other is not file for number in other.numbers)
            cutting = replace(trial.but(cuts=numbers[1:]), changed="cuts")
            if len(file.lines) > len(numbers) and (
                found := experiments.examine(cutting, only(source, {*numbers, *others}))
            ):
                return found
        return None

    def trials(self, subject: StepUnderTest) -> Iterable[Trial]:
        return [trial for trial in super().trials(subject) if trial.changed == "cuts" or subject.run.reads_the_input]

    def cause(self, experiments: Experiments, evidence: Evidence) -> Cause:
        control, varied = evidence.changed
        if not is_one_job(varied):
            return self.unexplained(evidence)
        if varied.crash:
            in_mapper = varied.crash.incident.role == "mapper"
            return cause_in(evidence, MAPPER_NEEDS_START, "mapper") if in_mapper else self.unexplained(evidence)
        if _digests(control) != _digests(varied):
            if _loses_first_lines(trace_of(experiments.runner, control), trace_of(experiments.runner, varied)):
                return cause_in(evidence, FIRST_LINE_LOST, "mapper")
            fault = static_state(varied, "mapper") if vanishes(experiments, evidence, one_jvm=True) else MAPPER_STATE
            return cause_in(evidence, fault, "mapper")
        if evidence.order_only and not control.hadoop_job.reducers:
            return Cause(evidence, splits.PART_ORDER, None)
        return self.unexplained(evidence)

    def explains(self, experiments: Experiments, own: Cause, other: Evidence) -> bool:
        """A mapper that writes something once for each split does so for an empty one too."""
        is_empty_split = other.topic == "empty-split" and other.step == own.evidence.step and not other.crash
        return is_empty_split and own.fault is MAPPER_STATE

    def labels(self, evidence: Evidence) -> Sequence[str]:
        return [counted(run.hadoop_job.map_tasks, "mapper") for run in evidence.changed]

    def task_inputs(self, runner: TrialRunner, run: StepRun) -> tuple[str, list[Sequence[bytes]]]:
        return "mapper", mapper_inputs(runner, run)


def _digests(run: StepRun) -> list[int]:
    return [job.map_digest for job in run.hadoop_jobs if job.kind == run.hadoop_job.kind]


def _loses_first_lines(whole: JobTrace, cut: JobTrace) -> bool:
    """True if the records that come first in a split give no output, and are the only ones whose output changes."""
    before, after = _outputs(whole), _outputs(cut)
    firsts = {(stage.split.path, stage.inputs[0]) for stage in cut.stages if stage.split and stage.inputs}
    changed = {record for record in before.keys() | after.keys() if before.get(record) != after.get(record)}
    return bool(changed) and changed <= firsts - after.keys()


def _outputs(trace: JobTrace) -> dict[object, list[tuple[str | None, str | None]]]:
    """Returns what `map` wrote for each input record that it wrote anything for."""
    outputs: dict[object, list[tuple[str | None, str | None]]] = {}
    for stage in (stage for stage in trace.stages if stage.split):
        for record in (trace.records[at] for at in stage.written):
            read = (stage.split and stage.split.path, stage.inputs[record.call]) if record.call >= 0 else None
            outputs.setdefault(read, []).append((record.key, record.value))
    return outputs
