"""Cuts a finding down to the few lines, and the smallest change, that still show it."""

import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from mrlab.checking.causes import find_cause
from mrlab.checking.experiment import Experiments
from mrlab.checking.sample import Source, numbered, only
from mrlab.checking.topic import Cause
from mrlab.checking.topics import topic_of, topics_for
from mrlab.checking.topics.splits import FIRST_LINE_LOST
from mrlab.checking.trial import Evidence, Trial

_SECONDS = 30


def smallest(experiments: Experiments, cause: Cause, attempts: int) -> Cause:
    if not topic_of(cause.evidence).depends_on_input:
        return cause
    # Any line could stand in for the heading, but the real one is easier to understand.
    first_lines = [file.numbers[0] for file in cause.evidence.source if file.lines]
    evidence = _shrink(
        experiments, cause.evidence, attempts, first_lines[:1] if cause.fault.name == FIRST_LINE_LOST.name else []
    )
    if topic_of(evidence).renames_after_shrinking:
        return find_cause(experiments, evidence)
    return replace(cause, evidence=evidence)


def _shrink(experiments: Experiments, evidence: Evidence, attempts: int, keep: Collection[int]) -> Evidence:
    """Drops cuts and lines for as long as the fault still shows. The lines in `keep` are never dropped."""
    if evidence.crash and evidence.crash.hangs:  # Each attempt would take the whole time limit.
        return evidence
    deadline = time.monotonic() + _SECONDS
    best = evidence

    def shows(trial: Trial, source: Source) -> bool:
        nonlocal attempts, best
        attempts -= 1
        if attempts < 0 or time.monotonic() > deadline:
            raise TimeoutError
        found = topic_of(trial).examine(experiments, trial, source)
        if found and found.symptom == evidence.symptom:
            best = found
        return best is found

    def fewer_cuts() -> None:
        drop_items(best.trial.varied.cuts or (), lambda cuts: shows(best.trial.but(cuts=tuple(cuts)), best.source))

    def fewer_lines(numbers: Sequence[int]) -> bool:
        source = only(best.source, {*keep, *numbers})
        # In an earlier step's output, lines do not keep their numbers.
        moves = best.trial.varied.cuts not in (None, (), (2,)) and not best.changed[0].reads_the_input
        return shows(best.trial, source) or (moves and shows(best.trial.but(cuts=(2,)), source))

    try:
        fewer_cuts()
        for _ in range(2):
            drop_items([number for number, _ in numbered(best.source) if number not in keep], fewer_lines)
            simpler = (trial for topic in topics_for([best.changed[0].step]) for trial in topic.simpler(best.trial))
            if not any(shows(trial, best.source) for trial in simpler):
                break
        fewer_cuts()
    except TimeoutError:
        pass
    return best


def drop_items(items: Sequence[int], shows: Callable[[Sequence[int]], bool]) -> None:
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
