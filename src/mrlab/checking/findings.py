"""Puts evidence into the report's words: the lines, the two runs side by side, and the command."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, cast

from mrlab.checking.compare import Difference
from mrlab.checking.options import Options, check_command
from mrlab.checking.report import Error, Finding, InputLine, Row, Run, TaskInput, as_text
from mrlab.checking.runner import TrialRunner
from mrlab.checking.sample import InputLines, Source, line_list, numbered
from mrlab.checking.step_run import Crash
from mrlab.checking.topic import Cause, Fault
from mrlab.checking.topics import topic_of
from mrlab.checking.topics.crash import HANG
from mrlab.checking.topics.expected import WRONG_ANSWER, Expected, Mismatch
from mrlab.checking.topics.splits import split_lines
from mrlab.checking.trial import Evidence
from mrlab.diagnosis import FailureContext, describe_stall, diagnose
from mrlab.engines.jvm.protocol import Place
from mrlab.loading.request import Request
from mrlab.model.failure import Ending, Failure, Role
from mrlab.model.job import JavaStep
from mrlab.paths import display_path, mrlab_command
from mrlab.streaming_rules.commands import split_command
from mrlab.text import counted

_MOST_LINES = 8
_MOST_ROWS = 10
_MOST_TASKS = 4
# A replay of a random job tries this often before it calls the results the same.
_RERUNS = 20
_ENDINGS = {Ending.TIMEOUT: "hangs", Ending.STOPPED_READING: "fails: Broken pipe"}


@dataclass(frozen=True)
class FindingBuilder:
    request: Request
    options: Options
    input: InputLines
    runner: TrialRunner

    def finding(
        self,
        topic: str,
        fault: Fault,
        step: int | None = None,
        role: Role | None = None,
        place: Place | None = None,
        **more: Any,
    ) -> Finding:
        fix = fault.fix.replace("`mrlab ", f"`{mrlab_command()} ")
        fields = {"severity": "error", "title": fault.title, "explanation": fault.explanation, "fix": fix, **more}
        script, line = self._source_of(step, place) if step and place else (self._script(step, role), None)
        return Finding(topic=topic, lesson=fault.name, step=step, script=script, line=line, **fields)

    def from_cause(self, cause: Cause, checked: Source, **more: Any) -> Finding:
        """`checked` is the input that a replay takes if its command names no lines."""
        evidence = cause.evidence
        trial, lines = evidence.trial, numbered(evidence.source) if topic_of(evidence).depends_on_input else []
        again = replace(
            self.options,
            expect=None,
            replay=str(replace(trial, reruns=_RERUNS) if trial.reruns else trial),
            lines=line_list(evidence.source) if evidence.source != checked else self.options.lines,
        )
        fault = cause.fault
        if evidence.is_one_run and evidence.crash and not evidence.crash.hangs:
            # No second run shows that the crash goes away with this fault.
            also = "The job also fails, as shown below. If it still does after this fix, the next check says why."
            fault = fault._replace(explanation=f"{fault.explanation} {also}")
        located = ((self.input.locate(number), line) for number, line in lines[:_MOST_LINES])
        return self.finding(
            evidence.topic,
            fault,
            evidence.step or None,
            cause.role,
            cause.place,
            input=[InputLine(file=file, line=number, text=as_text(line)) for (file, number), line in located],
            round=trial.target[1] if trial.target and trial.target[0] == evidence.step else None,
            input_count=len(lines),
            runs=self._runs(evidence),
            error=_as_error(self.failure(evidence.crash)) if evidence.crash and not evidence.crash.hangs else None,
            reproduce=check_command(self.request, again),
            **more,
        )

    def from_hang(self, crash: Crash) -> Finding:
        role = crash.incident.role
        explanation = f"The {role or 'step'} was still running after {self.options.timeout:g} s, and was stopped."
        job = self.runner.job
        if isinstance(step := job.steps[crash.step - 1], JavaStep) and crash.incident.hook_output:
            explanation += f" {describe_stall(crash.incident, FailureContext.of(job, step))}"
        return self.finding("crash", HANG, crash.step, role, explanation=explanation, reproduce=self._whole_check())

    def from_failure(self, failure: Failure, crash: Crash, tried_fix: str | None = None) -> Finding:
        record = failure.record
        return Finding(
            topic="crash",
            lesson="crash",
            severity="error",
            step=crash.step,
            script=self._script(crash.step, crash.incident.role),
            title="The job fails",
            explanation=f"{failure.cause.removesuffix('.')}. It was reading {record.place}: {record.text!r}"
            if record
            else failure.cause,
            fix=failure.advice,
            tried_fix=tried_fix,
            error=_as_error(failure),
            reproduce=self._whole_check(),
        )

    def from_mismatch(self, expected: Expected, mismatch: Mismatch) -> Finding:
        difference = mismatch.difference
        return self.finding(
            "expected",
            WRONG_ANSWER,
            explanation=f"{WRONG_ANSWER.explanation} {mismatch.hint}".strip(),
            runs=[
                _result(expected.name, mismatch.expected, difference.left),
                _result("the job", mismatch.result, difference.right),
            ],
            reproduce=self._whole_check(),
        )

    def _whole_check(self) -> str:
        return check_command(self.request, self.options)

    def _script(self, step: int | None, role: Role | None) -> str | None:
        command: str | None = getattr(self.runner.job.steps[step - 1], role, None) if step and role else None
        files = (self.runner.job.originals.get(word.removeprefix("./")) for word in split_command(command or ""))
        return next(map(display_path, filter(None, files)), command)

    def _source_of(self, number: int, place: Place) -> tuple[str, int | None]:
        """Returns the user's file and line, or for a jar with no sources the class and the line."""
        step = cast(JavaStep, self.runner.job.steps[number - 1])
        file = step.source_file(place.class_name.rpartition(".")[0], place.file or "")
        return display_path(file) if file else place.class_name.replace("$", "."), place.line

    def failure(self, crash: Crash) -> Failure:
        job = self.runner.job
        context = replace(FailureContext.of(job, job.steps[crash.step - 1]), keeps_logs=False)
        # A record's place would be a line of the trial's own file, and not of the user's.
        return replace(diagnose(crash.incident, context), record=None)

    def _runs(self, evidence: Evidence) -> list[Run]:
        topic, difference = topic_of(evidence.trial), evidence.difference or Difference((), ())
        if (own_sides := topic.sides(evidence)) is not None:
            return own_sides
        labels = topic.labels(evidence)
        if "cuts" in evidence.trial.background:
            run = evidence.changed[0]
            mappers = run.hadoop_job.map_tasks if run.is_java else len(split_lines(run))
            labels = [f"{label}, {counted(mappers, 'mapper')}" for label in labels]
        lasts, differing = (evidence.control[-1], evidence.varied[-1]), (difference.left, difference.right)
        sides = []
        for label, changed, last, rows in zip(labels, evidence.changed, lasts, differing, strict=True):
            reads = _tasks(*topic.task_inputs(self.runner, changed))
            if crash := last.crash:
                whose = f"step {crash.step}'s" if len(self.runner.job.steps) > 1 else "the"
                who = crash.incident.role or ("task" if crash.incident.task else "driver")
                failed = f"{whose} {who} {_ENDINGS.get(crash.incident.ending, 'crashes')}"
                sides.append(Run(label=label, reads=reads, failed=failed))
            else:
                sides.append(_result(label, last.rows, rows, reads))
        return sides


def _as_error(failure: Failure) -> Error:
    return Error(cause=failure.cause, location=failure.location, output=failure.error_output)


def _tasks(role: str, inputs: Sequence[Sequence[bytes]]) -> list[TaskInput]:
    return [
        TaskInput(
            task=f"{role} {number} of {len(inputs)}" if len(inputs) > 1 else f"the {role}",
            lines=[as_text(line) for line in lines[:_MOST_LINES]],
            line_count=len(lines),
        )
        for number, lines in enumerate(inputs[:_MOST_TASKS], 1)
    ]


def _result(label: str, rows: Sequence[bytes], differing: Sequence[int], reads: Sequence[TaskInput] = ()) -> Run:
    """Shows a short result whole, and of a long one only the rows that differ."""
    marked = set(differing)
    indexes = range(len(rows)) if len(rows) <= _MOST_ROWS else islice(differing, _MOST_ROWS)
    return Run(
        label=label,
        reads=list(reads),
        rows=[Row(text=as_text(rows[at]), differs=at in marked) for at in indexes],
        row_count=len(rows),
        differing_count=len(differing),
    )
