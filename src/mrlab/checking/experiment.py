"""Carries out a trial, and says whether the job's result depends on what was changed."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import TypeVar

from mrlab.checking.compare import Difference, compare
from mrlab.checking.rounding import is_noise
from mrlab.checking.runner import TrialRunner
from mrlab.checking.sample import Source
from mrlab.checking.step_run import StepKey, StepRun, TrialConditions
from mrlab.checking.trial import Evidence, Trial
from mrlab.model.result import HADOOP_GROUPS, add_counters

T = TypeVar("T")

# This changes a step before it runs, in both runs of a trial: to hold a cause still, or to try a fix.
Edit = Callable[[StepRun], StepRun]


def unchanged(run: StepRun) -> StepRun:
    return run


class Experiments:
    """Runs trials on one job. A step runs under `base` unless a trial changes it."""

    def __init__(self, runner: TrialRunner, base: TrialConditions, ordered: bool) -> None:
        self.runner = runner
        self.base = base
        self.ordered = ordered
        # These sentences name the differences that were forgiven.
        self.forgiven: set[str] = set()
        # These say what was left out, and why.
        self.remarks: set[str] = set()

    def baseline(self, source: Source, until: StepKey | None = None) -> list[StepRun]:
        return self.runner.run_under(source, self.base, until)

    def examine(self, trial: Trial, source: Source, edit: Edit = unchanged) -> Evidence | None:
        """Returns evidence if the trial's two outcomes differ by more than floating-point noise."""
        evidence = self.contrast(trial, source, edit)
        if evidence and not evidence.crash and self.is_noise(evidence.control, evidence.varied):
            self.forgiven.add("Some results differ slightly, which an experiment showed to be floating-point noise.")
            return None
        return evidence

    def is_noise(self, control: Sequence[StepRun], varied: Sequence[StepRun]) -> bool:
        return is_noise(self.runner, control, varied, self.ordered)

    def differ(self, one: StepRun, other: StepRun) -> Difference | None:
        """A tab at the end of a row is no difference, since Hadoop adds one to a row that has none."""
        left, right = ([row.rstrip(b"\t") for row in run.rows] for run in (one, other))
        return compare(left, right, self.ordered)

    def run(
        self,
        trial: Trial,
        source: Source,
        conditions: TrialConditions,
        edit: Edit = unchanged,
        until: StepKey | None = None,
    ) -> list[StepRun]:
        """Runs the job with the trial's step under these conditions."""

        def prepare(run: StepRun) -> StepRun:
            return edit(replace(run, conditions=conditions if trial.target in (run.key, None) else self.base))

        return self.runner.run(source, prepare, until)

    def contrast(
        self, trial: Trial, source: Source, edit: Edit = unchanged, *, crashes_only: bool = False
    ) -> Evidence | None:
        """Runs the job under both of the trial's conditions, and returns evidence if the outcomes differ."""

        def afresh(run: StepRun) -> StepRun:
            return edit(replace(run, uncached=run.key == trial.target))

        for until in self._stopping_points(trial):
            control, varied = both(
                partial(self.run, trial, source, trial.control, edit, until),
                partial(self.run, trial, source, trial.varied, afresh if trial.reruns else edit, until),
            )
            if trial.target and not control[-1].crash and all(run.key != trial.target for run in control):
                return None  # On this input, the job ends before it reaches that step.
            if control[-1].crash or varied[-1].crash:
                break
            if crashes_only or (until and self._later_steps_get_the_same(control, varied)):
                return None
        if control[-1].crash or varied[-1].crash:
            return None if control[-1].crash and varied[-1].crash else Evidence(trial, source, control, varied)
        difference = self.differ(control[-1], varied[-1])
        return Evidence(trial, source, control, varied, difference) if difference else None

    def _stopping_points(self, trial: Trial) -> list[StepKey | None]:
        """Two runs that agree after the changed step, or after its round, need not go on to the job's end."""
        if not trial.target or trial.reruns:
            return [None]
        number, round_number = trial.target
        round_ends = [(loop.last, round_number) for loop in self.runner.job.loops if loop.first <= number < loop.last]
        return [trial.target, *round_ends, None]

    def _later_steps_get_the_same(self, control: Sequence[StepRun], varied: Sequence[StepRun]) -> bool:
        """Ignores how the rows are split and, before a shuffle, ordered. The later steps' own trials vary that."""
        one, other, job = control[-1], varied[-1], self.runner.job
        later = job.steps[one.step.number :]
        sorted_again = any(step.reducers and not step.side_output for step in later) and not any(
            step.reads for step in later
        )
        order_counts = bool(one.step.side_output) or (self.ordered and not sorted_again)
        if not one.step.round:
            return one.rows == other.rows if order_counts else sorted(one.rows) == sorted(other.rows)
        # In a loop, the counters decide whether another round follows. Noise would make every trial run all rounds.
        counters = [add_counters(run.counters for run in runs) for runs in (control, varied)]
        own = [{group: values for group, values in each.items() if group not in HADOOP_GROUPS} for each in counters]
        return own[0] == own[1] and not compare(one.rows, other.rows, order_counts)


def both(one: Callable[[], T], other: Callable[[], T]) -> tuple[T, T]:
    pool = ThreadPoolExecutor(1)
    second = pool.submit(other)
    pool.shutdown(wait=False)
    return one(), second.result()
