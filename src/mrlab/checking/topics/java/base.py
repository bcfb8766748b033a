"""What the topics for Java steps share. A Java step is a driver, which may run several Hadoop jobs."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from mrlab.checking.experiment import Experiments
from mrlab.checking.planning import StepUnderTest
from mrlab.checking.remedies import Remedy
from mrlab.checking.runner import TrialRunner
from mrlab.checking.sample import Source
from mrlab.checking.step_run import StepRun
from mrlab.checking.topic import Cause, Fault, Topic
from mrlab.checking.trial import Evidence, Trial
from mrlab.engines.jvm.protocol import Place, Remark
from mrlab.engines.jvm.trace import JobTrace, Pair
from mrlab.model.failure import Role

_ROLES: dict[str, Role] = {"mapper": "mapper", "combiner": "combiner", "reducer": "reducer"}


class JavaTopic(Topic):
    """It comes first among a topic's bases, so that nothing is inherited that only a streaming step can answer."""

    java = True

    def examine(self, experiments: Experiments, trial: Trial, source: Source) -> Evidence | None:
        return experiments.examine(trial, source)

    def sharpen(self, experiments: Experiments, evidence: Evidence) -> Evidence:
        """A trial varies all of a driver's jobs at once. This finds the one that the difference comes from."""
        kinds = sorted({job.kind for run in evidence.changed for job in run.hadoop_jobs})
        trials = (evidence.trial.but(job=kind) for kind in kinds if len(kinds) > 1 and not evidence.trial.varied.job)
        found = (self.examine(experiments, trial, evidence.source) for trial in trials)
        return next((each for each in found if each and each.symptom == evidence.symptom), evidence)

    def explains(self, experiments: Experiments, own: Cause, other: Evidence) -> bool:
        return False

    def remedies(self, cause: Cause) -> Iterable[Remedy]:
        return ()

    def caveat(self, cause: Cause) -> str | None:
        return None

    def task_inputs(self, runner: TrialRunner, run: StepRun) -> tuple[str, list[Sequence[bytes]]]:
        trace = trace_of(runner, run)
        reducers = (stage for stage in trace.stages if stage.role == "reducer")
        return "reducer", [[as_line(trace.records[at]) for group in each.groups for at in group] for each in reducers]


def cause_in(evidence: Evidence, fault: Fault, part: str) -> Cause:
    """Blames a part of the varied job, such as its "reducer" or its "key"."""
    run = evidence.changed[1]
    place = run.hadoop_job.places.get(part) if is_one_job(run) else None
    return Cause(evidence, fault, _ROLES.get(part), place)


def is_one_job(run: StepRun) -> bool:
    """False if the run varied several kinds of job at once, so that none of them can be blamed."""
    return bool(run.conditions.job) or len({job.kind for job in run.hadoop_jobs}) == 1


def vanishes(experiments: Experiments, evidence: Evidence, **conditions: Any) -> bool:
    """True if the trial's two runs agree, and do not crash, once both have these conditions too."""

    def held(run: StepRun) -> StepRun:
        return replace(run, conditions=replace(run.conditions, **conditions)) if run.is_java else run

    trial, source = evidence.trial, evidence.source
    if evidence.is_one_run:
        return False
    return (
        not experiments.examine(trial, source, held)
        and not experiments.run(trial, source, trial.varied, held)[-1].crash
    )


def trace_of(runner: TrialRunner, run: StepRun) -> JobTrace:
    """Runs the step again, and returns the records of its varied job."""
    return runner.run_java(run, traced=True).hadoop_job.trace or JobTrace([], [])


def mapper_inputs(runner: TrialRunner, run: StepRun) -> list[Sequence[bytes]]:
    """Returns what each mapper read, in the order of the files. A line's offset is left out."""
    mappers = [stage for stage in trace_of(runner, run).stages if stage.role == "mapper"]
    mappers.sort(key=lambda stage: (stage.split.path, stage.split.start) if stage.split else ("", stage.task))
    return [
        [as_line(Pair(value=pair.value) if (pair.key or "").isdecimal() else pair) for pair in stage.inputs]
        for stage in mappers
    ]


def as_line(pair: Pair) -> bytes:
    return "\t".join(text for text in (pair.key, pair.value) if text is not None).encode(errors="replace")


def remarks_of(run: StepRun, kind: str) -> list[Remark]:
    return [remark for remark in (run.java.remarks if run.java else ()) if remark.kind == kind]


def simple_name(class_name: str) -> str:
    return class_name.replace("$", ".").rpartition(".")[2]


def in_words(place: Place | None) -> str:
    if place and place.file and place.line:
        return f"{place.file}, line {place.line}"
    return simple_name(place.class_name) if place else "a library"


class RemarkTopic(JavaTopic):
    """Reports what the JVM has seen for itself in the baseline. Such a fault needs no second run to compare with."""

    remark_kind: str
    probe_name: str

    def trials_for_a_crash(self, runs: Sequence[StepRun]) -> Iterable[Trial]:
        return [self.probe_of(runs[-1], self.probe_name)] if runs[-1].java else []

    def trials(self, subject: StepUnderTest) -> Iterable[Trial]:
        yield self.probe(subject, self.probe_name)

    def examine(self, experiments: Experiments, trial: Trial, source: Source) -> Evidence | None:
        runs = experiments.run(trial, source, trial.varied, until=trial.target)
        return Evidence(trial, source, runs, runs) if remarks_of(runs[-1], self.remark_kind) else None

    def sharpen(self, experiments: Experiments, evidence: Evidence) -> Evidence:
        return evidence
