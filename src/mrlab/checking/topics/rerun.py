"""Runs a step again, with other seeds for Python's hash() and with no change at all."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import ClassVar

from mrlab.checking.experiment import Experiments
from mrlab.checking.planning import Effort, StepUnderTest
from mrlab.checking.runner import TrialRunner
from mrlab.checking.sample import Source
from mrlab.checking.step_run import StepKey, StepRun, TrialConditions
from mrlab.checking.topic import Cause, Fault, Topic
from mrlab.checking.trial import Evidence, Trial
from mrlab.model.failure import Role

_RERUNS_TO_CONFIRM = 4

HASH = Fault(
    "hash",
    "The result depends on Python's hash() or on the order of a set",
    "Every Python process hashes strings differently, so hash() and the order of a set change from task to task "
    "and from run to run.",
    "Write sorted(the_set) for the set, and zlib.crc32(text.encode()) for hash(text).",
)
RANDOM = Fault(
    "random",
    "The same run twice gives two results",
    "Something in the job is random, or reads the clock. Hadoop runs a task again when it fails or is slow, and "
    "trusts it to write the same.",
    "Derive what should look random from the record itself, as with zlib.crc32(line.encode()), and pass a time "
    "as an argument.",
)


class Rerun(Topic):
    name = "rerun"
    varies_later_rounds = True
    title = "the same run twice"
    no_trials = "the job has no script"
    changes: ClassVar = {"hash_seed": r"\d{1,4}", "reruns": r"[1-9]\d?"}
    faults = (HASH, RANDOM)

    def trials(self, subject: StepUnderTest) -> Iterable[Trial]:
        if not (subject.has_mapper or subject.has_reducer):
            return
        for seed in range(1, subject.effort.hash_seeds + 1):
            # Some trials have several mappers, which then disagree on a string's hash().
            cuts = subject.cuts_at(1 / 3) if subject.has_mapper and seed % 3 == 2 else ()
            yield self.trial(subject, cuts=cuts, hash_seed=seed)

    def last_trials(self, baseline: Sequence[StepRun], effort: Effort, found_a_fault: bool) -> Iterable[Trial]:
        """The plain reruns come last, so that a clock has had time to move."""
        if effort.thorough or found_a_fault:
            runs = (run for run in baseline if run.is_java == self.java and not run.is_later_round)
            yield from (self._plain_rerun(run.key, run.conditions, 1) for run in runs)

    def examine(self, experiments: Experiments, trial: Trial, source: Source) -> Evidence | None:
        if not trial.reruns:
            return experiments.examine(trial, source)
        return next(filter(None, (experiments.contrast(trial, source) for _ in range(trial.reruns))), None)

    def sharpen(self, experiments: Experiments, evidence: Evidence) -> Evidence:
        """A result that differs between seeds may differ with the same seed too."""
        trial = self._plain_rerun(evidence.trial.target, experiments.base, _RERUNS_TO_CONFIRM)
        return evidence if evidence.trial.reruns else self.examine(experiments, trial, evidence.source) or evidence

    def cause(self, experiments: Experiments, evidence: Evidence) -> Cause:
        control, varied = evidence.changed
        role: Role = "reducer" if control.map_lines == varied.map_lines else "mapper"
        return Cause(evidence, RANDOM if evidence.trial.reruns else HASH, role)

    def explains(self, experiments: Experiments, own: Cause, other: Evidence) -> bool:
        if own.fault is RANDOM:
            # Two runs that repeat the random step differ anyway, so their difference shows nothing more.
            return other.step <= own.evidence.step and not other.crash
        if other.step != own.evidence.step or own.evidence.trial.background:
            return False

        def with_seed(seed: int, run: StepRun) -> StepRun:
            return replace(run, conditions=replace(run.conditions, hash_seed=seed))

        # A set's order also depends on which item came first, but only under the seeds that make two items collide.
        return other.is_permutation or (
            other.trial.changed == "order"
            and not all(experiments.examine(other.trial, other.source, partial(with_seed, seed)) for seed in (1, 2, 3))
        )

    def labels(self, evidence: Evidence) -> Sequence[str]:
        return "one run", "the same run again" if evidence.trial.reruns else "another run"

    def task_inputs(self, runner: TrialRunner, run: StepRun) -> tuple[str, list[Sequence[bytes]]]:
        return "reducer", []

    def _plain_rerun(self, target: StepKey | None, base: TrialConditions, times: int) -> Trial:
        return Trial(self.name, target, base, base, changed="reruns", reruns=times, java=self.java)
