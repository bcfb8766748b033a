"""Puts evidence into the report's words: the lines, the two runs side by side, and the command."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice, pairwise
from typing import Any

from mrlab.model.failure import Failure, Role
from mrlab.model.paths import shown
from mrlab.model.streaming_args import split_command
from mrlab.tools.check.bench import Bench, Crash, StepRun
from mrlab.tools.check.causes import Cause
from mrlab.tools.check.compare import Difference
from mrlab.tools.check.expected import Expected, Mismatch
from mrlab.tools.check.experiment import Evidence
from mrlab.tools.check.lessons import LESSONS
from mrlab.tools.check.options import Options, check_command
from mrlab.tools.check.report import Error, Finding, InputLine, Row, Run, TaskInput, counted
from mrlab.tools.check.sample import Input, Source, line_list, numbered, rows_of
from mrlab.tools.check.trial import Topic
from mrlab.tools.diagnosis import Scene, describe
from mrlab.tools.prepare import Prepared, Request

_MOST_LINES = 8
_MOST_ROWS = 10
_MOST_TASKS = 4
_MOST_CHARACTERS = 500
# A replay of a random job tries this often before it calls the results the same.
_RERUNS = 20
_TIMES = {"0": "no combiner", "1": "the combiner once", "2": "the combiner twice", "partly": "half the values combined"}


@dataclass(frozen=True)
class Writer:
    request: Request
    options: Options
    prepared: Prepared
    input: Input
    bench: Bench

    def finding(
        self, topic: Topic, lesson: str, step: int | None = None, role: Role | None = None, **more: Any
    ) -> Finding:
        said = {"severity": "error", **LESSONS[lesson]._asdict(), **more}
        return Finding(topic=topic, lesson=lesson, step=step, script=self._script(step, role), **said)

    def from_cause(self, cause: Cause, checked: Source, **more: Any) -> Finding:
        """`checked` is what a replay takes if it is told no lines."""
        evidence = cause.evidence
        trial, lines = evidence.trial, numbered(evidence.source)
        again = replace(
            self.options,
            expect=None,
            replay=str(trial.but(reruns=_RERUNS) if trial.changed == "reruns" else trial),
            lines=line_list(evidence.source) if evidence.source != checked else self.options.lines,
        )
        places = ((self.input.place(number), line) for number, line in lines[:_MOST_LINES])
        return self.finding(
            evidence.topic,
            cause.lesson,
            evidence.step or None,
            cause.role,
            input=[InputLine(file=file, line=number, text=text(line)) for (file, number), line in places],
            input_count=len(lines),
            runs=self._runs(evidence),
            error=_as_error(self.failure(evidence.crash)) if evidence.crash and not evidence.crash.hangs else None,
            reproduce=check_command(self.request, again),
            **more,
        )

    def from_hang(self, crash: Crash) -> Finding:
        role = crash.incident.role
        explanation = f"The {role or 'step'} was still running after {self.options.timeout:g} s, and was stopped."
        return self.finding(
            Topic.CRASH, "hang", crash.step, role, explanation=explanation, reproduce=self._whole_check()
        )

    def from_failure(self, failure: Failure, crash: Crash) -> Finding:
        record = failure.record
        return Finding(
            topic=Topic.CRASH,
            lesson="crash",
            severity="error",
            step=crash.step,
            script=self._script(crash.step, crash.incident.role),
            title="The job fails",
            explanation=failure.cause + (f" It was reading {record.place}: {record.text!r}" if record else ""),
            fix=failure.advice,
            error=_as_error(failure),
            reproduce=self._whole_check(),
        )

    def from_mismatch(self, expected: Expected, mismatch: Mismatch) -> Finding:
        difference = mismatch.difference
        return self.finding(
            Topic.EXPECTED,
            "wrong-answer",
            explanation=f"{LESSONS['wrong-answer'].explanation} {mismatch.hint}".strip(),
            runs=[
                _result(expected.name, mismatch.expected, difference.left),
                _result("the job", mismatch.result, difference.right),
            ],
            reproduce=self._whole_check(),
        )

    def _whole_check(self) -> str:
        return check_command(self.request, self.options)

    def _script(self, step: int | None, role: Role | None) -> str | None:
        command: str | None = getattr(self.bench.steps[step], role) if step and role else None
        files = (self.prepared.originals.get(word.removeprefix("./")) for word in split_command(command or ""))
        return next(map(shown, filter(None, files)), command)

    def failure(self, crash: Crash) -> Failure:
        scene = Scene(
            step=self.bench.steps[crash.step], originals=self.prepared.originals, job_folder=self.prepared.job.folder
        )
        return describe(crash.incident, scene)

    def _runs(self, evidence: Evidence) -> list[Run]:
        difference = evidence.difference or Difference((), ())
        sides = []
        for label, changed, last, differing in zip(
            _labels(evidence),
            evidence.changed,
            (evidence.control[-1], evidence.varied[-1]),
            (difference.left, difference.right),
            strict=True,
        ):
            reads = self._reads(evidence, changed)
            if crash := last.crash:
                whose = f"step {crash.step}'s" if len(self.bench.steps) > 1 else "the"
                failed = f"{whose} {crash.incident.role or 'task'} {'hangs' if crash.hangs else 'crashes'}"
                sides.append(Run(label=label, reads=reads, failed=failed))
            else:
                sides.append(_result(label, last.rows, differing, reads))
        return sides

    def _reads(self, evidence: Evidence, run: StepRun) -> list[TaskInput]:
        """What the tasks were given, at the stage where the two runs part."""
        topic = evidence.trial.topic
        if topic in (Topic.SPLITS, Topic.EMPTY_SPLIT):
            return _tasks("mapper", _splits(run))
        if topic in (Topic.RERUN, Topic.DEFAULTS) or (run.crash and run.crash.incident.role != "reducer"):
            return []
        passed_on = self.bench.reduce(replace(run, crash=None), reducer=None)
        return _tasks("reducer", [rows_of((part,)) for part in passed_on.parts])


def text(line: bytes) -> str:
    decoded = line.rstrip(b"\r\n").decode("utf-8-sig", "backslashreplace")
    return decoded[:_MOST_CHARACTERS] + "…" * (len(decoded) > _MOST_CHARACTERS)


def _as_error(failure: Failure) -> Error:
    return Error(cause=failure.cause, location=failure.location, output=failure.error_output)


def _splits(run: StepRun) -> list[Sequence[bytes]]:
    edges = ((file, [0, *file.starts(run.setup.cuts), len(file.lines)]) for file in run.source)
    splits: list[Sequence[bytes]] = [file.lines[start:end] for file, each in edges for start, end in pairwise(each)]
    return splits + [[]] * run.setup.empty_split


def _tasks(role: str, inputs: Sequence[Sequence[bytes]]) -> list[TaskInput]:
    return [
        TaskInput(
            task=f"{role} {number} of {len(inputs)}" if len(inputs) > 1 else f"the {role}",
            lines=[text(line) for line in lines[:_MOST_LINES]],
            line_count=len(lines),
        )
        for number, lines in enumerate(inputs[:_MOST_TASKS], 1)
    ]


def _labels(evidence: Evidence) -> Iterable[str]:
    trial, runs = evidence.trial, evidence.changed
    mappers = [counted(len(_splits(run)), "mapper") for run in runs]
    order = trial.get("order").rstrip("0123456789").replace("default", "in Hadoop's order")
    labels = {
        "cuts": mappers,
        "empty_split": [mappers[0], "one more, with an empty split"],
        "reducers": [counted(run.keys.reducers, "reducer") for run in runs],
        "starved": ["with input", "with none"],
        "order": ["values ascending", f"values {order}"],
        "combiner": [_TIMES.get(run.setup.combiner, f"the combiner {run.setup.combiner} times") for run in runs],
        "hash_seed": ["one run", "another run"],
        "reruns": ["one run", "the same run again"],
        "defaults": ["as in a pipe", "with Hadoop's defaults"],
        "last_group": ["a group alone", "with another after it"],
    }[trial.changed]
    return [f"{label}, {mappers[0]}" for label in labels] if Topic.SPLITS in trial.background else labels


def _result(label: str, rows: Sequence[bytes], differing: Sequence[int], reads: Sequence[TaskInput] = ()) -> Run:
    """A short result whole. Of a long one, the rows that differ."""
    marked = set(differing)
    places = range(len(rows)) if len(rows) <= _MOST_ROWS else islice(differing, _MOST_ROWS)
    return Run(
        label=label,
        reads=list(reads),
        rows=[Row(text=text(rows[at]), differs=at in marked) for at in places],
        row_count=len(rows),
        differing_count=len(differing),
    )
