"""Finds a script that ends before it has read all of its input, which Hadoop forgives only on small input."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import ClassVar

from mrlab.checking.experiment import Experiments
from mrlab.checking.planning import StepUnderTest
from mrlab.checking.runner import TrialRunner
from mrlab.checking.sample import Source, rows_of
from mrlab.checking.step_run import Crash, StepRun
from mrlab.checking.topic import Cause, Fault, Topic
from mrlab.checking.trial import Evidence, Trial
from mrlab.model.failure import Ending, Role, StepFailed

# Hadoop forgives this much unread input.
_FORGIVEN_BYTES = 128 * 1024
# This is more than Hadoop forgives, together with what a pipe and a script's own buffer can hold.
_PADDING = b" " * (8 * _FORGIVEN_BYTES)

STOPS_READING = Fault(
    "stops-reading",
    "A script stops reading before its input ends",
    "It ends early, as with `break`, `sys.exit()` or `head`. A pipe lets that pass. Hadoop fails the job with "
    '"Broken pipe" once more than about 128 KiB is left unread, so it works on small input only.',
    "Read to the end, and only stop writing: `continue` in place of `break`, or `sed -n 1,10p` in place of `head`.",
)


class EarlyExit(Topic):
    name = "early-exit"
    title = "all the input is read"
    no_trials = "no step has a reducer"
    changes: ClassVar = {"long_mapper_input": "", "long_combiner_input": "", "long_reducer_input": ""}
    faults = (STOPS_READING,)

    def trials(self, subject: StepUnderTest) -> Iterable[Trial]:
        if subject.has_reducer and isinstance(subject.run.plan.reducer, str):
            yield self.probe(subject, "long_reducer_input")
        if isinstance(subject.run.plan.combiner, str) and subject.effort.thorough:
            yield self.probe(subject, "long_combiner_input")
        # A mapper may rightly ignore a small input that only serves to start it.
        if subject.has_mapper and subject.largest_file > _FORGIVEN_BYTES:
            yield self.probe(subject, "long_mapper_input")

    def examine(self, experiments: Experiments, trial: Trial, source: Source) -> Evidence | None:
        *earlier, run = experiments.baseline(source, trial.target)
        role = _role(trial)
        if run.crash or run.key != trial.target or not isinstance(getattr(run.plan, role), str):
            return None
        # Blanks make the last line long. More records could make a right script slow.
        if not (lines := _input_of(experiments.runner, run, role)):
            return None
        try:
            experiments.runner.run_program(run, role, b"\n".join(lines) + _PADDING + b"\n")
        except StepFailed as failed:
            if failed.incident.ending is Ending.STOPPED_READING:
                failing = replace(run, parts=(), crash=Crash(run.step.number, failed.incident))
                return Evidence(trial, source, [*earlier, run], [*earlier, failing])
        return None

    def cause(self, experiments: Experiments, evidence: Evidence) -> Cause:
        return Cause(evidence, STOPS_READING, _role(evidence.trial))

    def labels(self, evidence: Evidence) -> Sequence[str]:
        return "on these lines", "with 1 MiB more to read"

    def task_inputs(self, runner: TrialRunner, run: StepRun) -> tuple[str, list[Sequence[bytes]]]:
        return "reducer", []


def _role(trial: Trial) -> Role:
    roles: tuple[Role, ...] = ("mapper", "combiner", "reducer")
    return next(role for role in roles if role in trial.changed)


def _input_of(runner: TrialRunner, run: StepRun, role: Role) -> list[bytes]:
    if role == "mapper":
        return rows_of(run.source[:1])
    records = (row.partition(run.plan.output_separator) for row in runner.reduce(run.with_reducer(None)).rows)
    return [key + run.plan.reduce_input + value for key, _, value in records]
