"""Starts a reducer that gets no input."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import ClassVar

from mrlab.checking.experiment import Experiments
from mrlab.checking.planning import StepUnderTest, count_with_idle_reducer
from mrlab.checking.sample import Source, numbered, only
from mrlab.checking.topic import Cause, Fault, Topic
from mrlab.checking.trial import Evidence, Trial

IDLE_REDUCER = Fault(
    "idle-reducer",
    "The reducer crashes when it gets no input",
    "Hadoop starts every reducer, even one that no key was sent to, and one crash fails the whole job.",
    "Write the last group only if there was one, as in `if current is not None:`, and divide only by a count "
    "that is not 0.",
)


class IdleReducer(Topic):
    name = "idle-reducer"
    title = "a reducer with no input"
    no_trials = "no step has a reducer"
    changes: ClassVar = {"starved": ""}
    faults = (IDLE_REDUCER,)
    role = "reducer"

    def trials(self, subject: StepUnderTest) -> Iterable[Trial]:
        if subject.has_reducer:
            yield self.trial(subject, starved=True)

    def examine(self, experiments: Experiments, trial: Trial, source: Source) -> Evidence | None:
        return experiments.contrast(trial, source, crashes_only=True)

    def sharpen(self, experiments: Experiments, evidence: Evidence) -> Evidence:
        """Looks for real input lines, and a number of reducers that leaves one of them idle on those lines."""
        if not evidence.changed[0].step.has_free_reducers or (evidence.crash and evidence.crash.hangs):
            return evidence
        numbers = [number for number, _ in numbered(evidence.source)]
        for size in dict.fromkeys([1, 2, 4, 16, len(numbers)]):
            source = only(evidence.source, numbers[:size])
            run = experiments.baseline(source, evidence.trial.target)[-1]
            if not run.crash and (count := count_with_idle_reducer(run)):
                trial = replace(evidence.trial.but(starved=False, reducers=count), topic="reducers", changed="reducers")
                if (found := experiments.examine(trial, source)) and found.topic == self.name:
                    return found
        return evidence

    def caveat(self, cause: Cause) -> str | None:
        step = cause.evidence.changed[0].step
        if cause.evidence.trial.varied.starved and step.fixed_reducers and step.reducers == 1:
            return "The step's one reducer is started even if the mappers write nothing, as on an empty input."
        return None

    def reducers_that_show(self, experiments: Experiments, evidence: Evidence, source: Source) -> int | None:
        run = next(run for run in experiments.baseline(source) if run.step.number == evidence.step)
        return count_with_idle_reducer(run) if run.step.has_free_reducers else None

    def labels(self, evidence: Evidence) -> Sequence[str]:
        return "with input", "with none"
