"""Runs the planned trials, topics side by side, and gathers the evidence."""

import time
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field

from mrlab.tools.check.bench import StepRun
from mrlab.tools.check.experiment import Evidence, Experiments
from mrlab.tools.check.planning import count_with_idle_reducer
from mrlab.tools.check.sample import Source, numbered, only
from mrlab.tools.check.trial import Topic, Trial

# No trial starts after this many times the limit for one step.
PATIENCE = 12
_RERUNS = 4


@dataclass
class Search:
    experiments: Experiments
    source: Source
    pool: Executor
    evidence: list[Evidence] = field(default_factory=list)
    done: list[Trial] = field(default_factory=list)
    # The trials that there was no time for.
    left: list[Trial] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._deadline = time.monotonic() + PATIENCE * self.experiments.bench.timeout

    def run(self, series: Iterable[Sequence[Trial]]) -> None:
        """A series ends with the first trial that shows a fault of its own topic."""
        for found in self.pool.map(self._series, list(series)):
            self.evidence += found

    def _series(self, trials: Sequence[Trial]) -> list[Evidence]:
        found = []
        for trial in trials:
            if time.monotonic() > self._deadline:
                self.left.append(trial)
                continue
            self.done.append(trial)
            if evidence := self.experiments.examine(trial, self.source):
                found.append(self._sharper(evidence))
                if evidence.topic is trial.topic or (evidence.crash and evidence.crash.hangs):
                    break
        return found

    def _sharper(self, evidence: Evidence) -> Evidence:
        trial = evidence.trial
        if trial.changed == "hash_seed":  # it may differ with the same seed too
            return self.experiments.examine(Trial.of(trial.step, reruns=_RERUNS), self.source) or evidence
        if trial.changed == "starved" and not (evidence.crash and evidence.crash.hangs):
            return self._with_real_keys(trial.step) or evidence
        return evidence

    def _with_real_keys(self, step: int) -> Evidence | None:
        """The first lines of the input, and a number of reducers that leaves one of them idle."""
        if not self.experiments.bench.has_free_reducers(step):
            return None
        numbers = [number for number, _ in numbered(self.source)]
        for size in dict.fromkeys([1, 2, 4, 16, len(numbers)]):
            source = only(self.source, numbers[:size])
            run: StepRun = self.experiments.baseline(source, step)[-1]
            if not run.crash and (count := count_with_idle_reducer(run)):
                found = self.experiments.examine(Trial.of(step, reducers=count), source)
                if found and found.topic is Topic.IDLE_REDUCER:
                    return found
        return None
