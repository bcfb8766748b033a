"""Cuts a finding down to the few lines, and the smallest change, that still show it."""

import time
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace

from mrlab.tools.check.causes import Cause, find_cause
from mrlab.tools.check.experiment import Evidence, Experiments
from mrlab.tools.check.sample import Source, numbered, only
from mrlab.tools.check.trial import Topic, Trial

_SECONDS = 30


def smallest(experiments: Experiments, cause: Cause, attempts: int) -> Cause:
    # Any line can play the heading, but the real one is easier to understand.
    heading = [file.numbers[0] for file in cause.evidence.source if file.lines][:1] * (
        cause.lesson == "first-line-lost"
    )
    evidence = _shrink(experiments, cause.evidence, attempts, heading)
    # What a combiner does wrong is plainer on a few lines. The other faults are told apart better on many.
    return (
        find_cause(experiments.bench, evidence)
        if evidence.topic is Topic.COMBINER
        else replace(cause, evidence=evidence)
    )


def _shrink(experiments: Experiments, evidence: Evidence, attempts: int, keep: Collection[int]) -> Evidence:
    """The lines in `keep` stay."""
    if evidence.crash and evidence.crash.hangs:  # each attempt would take the whole time limit
        return evidence
    deadline = time.monotonic() + _SECONDS
    best = evidence

    def shows(trial: Trial, source: Source) -> bool:
        nonlocal attempts, best
        attempts -= 1
        if attempts < 0 or time.monotonic() > deadline:
            raise TimeoutError
        found = experiments.examine(trial, source)
        if found and found.symptom == evidence.symptom:
            best = found
        return best is found

    def fewer_cuts() -> None:
        _reduce(best.trial.get("cuts"), lambda cuts: shows(best.trial.but(cuts=tuple(cuts)), best.source))

    def fewer_lines(numbers: Sequence[int]) -> bool:
        source = only(best.source, {*keep, *numbers})
        # In an earlier step's output, lines do not keep their numbers.
        moves = best.trial.get("cuts") not in ((), (2,)) and not experiments.bench.reads_the_input(best.trial.step)
        return shows(best.trial, source) or (moves and shows(best.trial.but(cuts=(2,)), source))

    try:
        fewer_cuts()
        for _ in range(2):
            _reduce([number for number, _ in numbered(best.source) if number not in keep], fewer_lines)
            if not any(shows(trial, best.source) for trial in _simpler(best.trial)):
                break
        fewer_cuts()
    except TimeoutError:
        pass
    return best


def _simpler(trial: Trial) -> Iterator[Trial]:
    yield from (trial.but(reducers=count) for count in range(2, min(trial.get("reducers"), 6)))
    if trial.get("order") not in ("ascending", "descending"):
        yield trial.but(order="descending")


def _reduce(items: Sequence[int], shows: Callable[[Sequence[int]], bool]) -> None:
    """Drops ever smaller runs of items, from the end, so that a file's heading is the last to go."""
    size = len(items)
    while size > 1 and len(items) > 1:
        size = (min(size, len(items)) + 1) // 2
        end = len(items)
        while end > 0:
            start = max(0, end - size)
            if (rest := [*items[:start], *items[end:]]) and shows(rest):
                items = rest
            end = start
