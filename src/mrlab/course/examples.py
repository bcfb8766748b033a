"""Finds a few lines of input that show a fault, and puts the expected rows beside the work's own."""

from collections.abc import Callable, Collection, Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Literal

from mrlab.checking.compare import Difference
from mrlab.checking.report import Row, as_text
from mrlab.checking.shrink import drop_items
from mrlab.course.marks import Example
from mrlab.course.observation import CannotRun, InputFiles, Observation
from mrlab.course.reference import Case, Reference
from mrlab.text import shortened

_MOST_LINES = 16
_MOST_ROWS = 12
_LONGEST_LINE = 500
# A count of runs, and not a time, so that a seed repeats the example too.
_MOST_ATTEMPTS = 12
_NO_ROWS = Difference((), ())


@dataclass(frozen=True)
class Mistake:
    """A run of the work that did not give a case's rows."""

    case: Case
    seen: Observation
    kind: Literal["failure", "values", "order"]
    difference: Difference = _NO_ROWS

    @property
    def symptom(self) -> Hashable:
        """A smaller example shows the same fault only if it has the same symptom."""
        failure = self.seen.failure
        return (failure.location, failure.record is None) if failure else self.kind


class _Enough(Exception):
    """The search for a smaller example ends here."""


def smallest(reference: Reference, mistake: Mistake, run: Callable[[Case], Mistake | None]) -> Mistake:
    """`run` tries the work on another case."""
    best, attempts = mistake, _MOST_ATTEMPTS

    def shows(case: Case | None) -> bool:
        nonlocal best
        if not (found := case and run(case)):
            return False
        if found.seen.was_stopped:
            raise _Enough
        if found.symptom == mistake.symptom:
            best = found
        return best is found

    def shows_with_only(numbers: Collection[int]) -> bool:
        nonlocal attempts
        if (attempts := attempts - 1) < 0:
            raise _Enough
        kept: InputFiles = {name: [] for name in files}
        for name, line in (lines[number] for number in numbers):
            kept[name].append(line)
        return shows(reference.solve(kept))

    with suppress(_Enough, CannotRun):
        any(map(shows, reference.small_cases()))
        files = best.case.files
        lines = [(name, line) for name in files for line in files[name]]
        if reference.assignment.settings.any_lines and len(lines) > 2:
            drop_items(range(len(lines)), shows_with_only)
    return best


def as_example(mistake: Mistake) -> Example:
    files, expected, result = mistake.case.files, mistake.case.rows, mistake.seen.rows
    count = sum(map(len, files.values()))
    share = _MOST_LINES if count <= _MOST_LINES else max(_MOST_LINES // len(files), 1)
    return Example(
        input={
            name: [shortened(line, _LONGEST_LINE) for line in lines[:share]]
            for name, lines in islice(files.items(), _MOST_LINES)
        },
        input_count=count,
        expected=_rows(expected, mistake.difference.left),
        expected_count=len(expected),
        result=_rows(result, mistake.difference.right),
        result_count=len(result),
    )


def _rows(rows: Sequence[bytes], differing: Sequence[int]) -> list[Row]:
    """Shows a short result whole, and of a long one the rows that differ, if it has any."""
    marked = set(differing)
    indexes = range(len(rows)) if len(rows) <= _MOST_ROWS or not differing else differing
    return [Row(text=as_text(rows[at].rstrip(b" \t")), differs=at in marked) for at in indexes[:_MOST_ROWS]]
