"""Carries out a trial, and says whether the job's result depends on what was changed."""

import re
import zlib
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import TypeVar

from mrlab.tools.check.bench import Bench, Crash, StepRun
from mrlab.tools.check.compare import Difference, compare, within_last_digit
from mrlab.tools.check.last_group import ends_with_a_sentinel, late_group
from mrlab.tools.check.sample import Source
from mrlab.tools.check.trial import Setup, Topic, Trial

T = TypeVar("T")

_DECIMAL = re.compile(rb"(?<![\w.])\d+\.\d+(?![\d.eE])")


@dataclass(frozen=True)
class Evidence:
    """Two runs that should agree, and do not. Each ends with the step that gives its result, or that crashed."""

    trial: Trial
    source: Source
    control: list[StepRun]
    varied: list[StepRun]
    # None if one of them crashed.
    difference: Difference | None = None
    # A reducer was given a key that no mapper wrote.
    made_up: bool = False

    @property
    def crash(self) -> Crash | None:
        return self.varied[-1].crash or self.control[-1].crash

    @property
    def topic(self) -> Topic:
        """A task with no input is its own subject, whichever change brought it about."""
        if self.crash and self.crash.idle:
            return Topic.IDLE_REDUCER if self.crash.incident.role == "reducer" else Topic.EMPTY_SPLIT
        return self.trial.topic

    @property
    def step(self) -> int:
        return self.crash.step if self.crash and self.crash.idle else self.trial.step

    @property
    def changed(self) -> tuple[StepRun, StepRun]:
        """The two runs of the step that the trial changed."""
        at = max(self.trial.step - 1, 0)
        return self.control[at], self.varied[at]

    @property
    def symptom(self) -> Hashable:
        """What a smaller example must show to be one of the same fault."""
        if crash := self.crash:
            error = re.match(r"\w*", crash.incident.stderr.strip().rpartition("\n")[2])
            return self.topic, crash.step, crash.incident.role, crash.incident.ending, error and error[0]
        return self.topic, self.difference and self.difference.order_only, self.made_up


class Experiments:
    """Trials on one job. `base` is how each step runs where a trial says nothing else."""

    def __init__(self, bench: Bench, base: Setup, ordered: bool) -> None:
        self.bench = bench
        self.base = base
        self.ordered = ordered
        self.forgave_a_digit = False

    def baseline(self, source: Source, until: int | None = None) -> list[StepRun]:
        return self.bench.run(source, dict.fromkeys(list(self.bench.steps)[:until], self.base))

    def examine(self, trial: Trial, source: Source) -> Evidence | None:
        if trial.topic is Topic.LAST_GROUP:
            return self._last_group(trial, source)
        if trial.changed == "reruns":
            counts = range(1, trial.get("reruns") + 1)
            return next(filter(None, (self._contrast(trial.but(reruns=count), source) for count in counts)), None)
        evidence = self._contrast(trial, source)
        if evidence and self._is_rounding(evidence):
            self.forgave_a_digit = True
            return None
        return evidence

    def differ(self, one: StepRun, other: StepRun) -> Difference | None:
        return compare(one.rows, other.rows, self.ordered)

    def _contrast(self, trial: Trial, source: Source) -> Evidence | None:
        def runs(until: int) -> tuple[list[StepRun], list[StepRun]]:
            def run(setup: Setup) -> list[StepRun]:
                numbers = range(1, until + 1)
                return self.bench.run(source, {n: setup if trial.step in (n, 0) else self.base for n in numbers})

            return both(lambda: run(trial.control(self.base)), lambda: run(trial.varied(self.base)))

        last = len(self.bench.steps)
        control, varied = runs(trial.step or last)
        if not (control[-1].crash or varied[-1].crash):
            if trial.changed == "starved" or self._later_steps_get_the_same(control[-1], varied[-1]):
                return None
            control, varied = runs(last)
        if control[-1].crash or varied[-1].crash:
            return None if control[-1].crash and varied[-1].crash else Evidence(trial, source, control, varied)
        difference = self.differ(control[-1], varied[-1])
        return Evidence(trial, source, control, varied, difference) if difference else None

    def _later_steps_get_the_same(self, one: StepRun, other: StepRun) -> bool:
        """Where their input is cut is a matter for their own trials, and their shuffle undoes its order."""
        later = [step for number, step in self.bench.steps.items() if number > one.number]
        sorted_again = any(step.reducers and not step.side_output for step in later)
        if self.bench.steps[one.number].side_output or (self.ordered and not sorted_again):
            return one.rows == other.rows
        return sorted(one.rows) == sorted(other.rows)

    def _is_rounding(self, evidence: Evidence) -> bool:
        """Noise can tip 2.675 either way when it is printed. Input that is a hair larger is off that edge."""
        if evidence.crash or compare(
            evidence.control[-1].rows, evidence.varied[-1].rows, self.ordered, within_last_digit
        ):
            return False
        nudged = tuple(
            replace(file, lines=tuple(_DECIMAL.sub(_nudge, line) for line in file.lines)) for file in evidence.source
        )
        again = self._contrast(evidence.trial, nudged) if nudged != evidence.source else None
        return again is None or again.crash is not None

    def _last_group(self, trial: Trial, source: Source) -> Evidence | None:
        *earlier, run = self.baseline(source, trial.step)
        if run.crash or not (found := late_group(self.bench, run)) or ends_with_a_sentinel(self.bench, run):
            return None
        alone, followed = found
        difference = compare(alone.rows, followed.rows, ordered=False)
        made_up = not set(followed.records) <= set(run.records)
        return Evidence(trial, source, [*earlier, alone], [*earlier, followed], difference, made_up)


def _nudge(number: re.Match[bytes]) -> bytes:
    return number[0] + b"00000%d" % (zlib.crc32(number[0]) % 9 + 1)


def both(one: Callable[[], T], other: Callable[[], T]) -> tuple[T, T]:
    pool = ThreadPoolExecutor(1)
    second = pool.submit(other)
    pool.shutdown(wait=False)
    return one(), second.result()
