"""Shows by experiment that a small difference between two runs is floating-point noise.

Noise can round 2.675 to 2.67 or to 2.68, but a wrong average can also give 1.2 for 1.3. The numbers alone cannot
tell these apart, so the reducer is run again on slightly different numbers.
"""

import math
import re
import zlib
from collections import defaultdict
from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import partial

from mrlab.checking.compare import NUMBER, compare, may_be_noise
from mrlab.checking.runner import TrialRunner
from mrlab.checking.sample import rows_of
from mrlab.checking.step_run import StepRun
from mrlab.model.failure import StepFailed

# This share of a number is more than the noise of a long sum, and far less than any digit that a job prints.
_NUDGE = 1e-12
# A nudged number that a reducer only copies may miss its original by this share.
_SLACK = 1e-10
# An even factor moves a number such as 2.675 off the border between two roundings.
_FACTORS = (1008, 10016)

_Change = Callable[[bytes], bytes]


def is_noise(runner: TrialRunner, control: Sequence[StepRun], varied: Sequence[StepRun], ordered: bool) -> bool:
    """True if some step's rows differ by noise alone. Whatever the later steps make of that is noise too."""
    for one, other in zip(control, varied, strict=False):
        in_order = ordered and one is control[-1]
        if one.key != other.key or compare(one.rows, other.rows, in_order, _are_near if one.is_java else may_be_noise):
            continue
        if compare(one.rows, other.rows, in_order):
            if _is_rounding(runner, one, other):
                return True
        elif compare(one.rows, other.rows, ordered=False, alike=lambda a, b: float(a) == float(b)):
            return True
    return False


def _is_rounding(runner: TrialRunner, one: StepRun, other: StepRun) -> bool:
    if one.is_java:
        return _java_nudges_reach(runner, one, other.rows) or _java_nudges_reach(runner, other, one.rows)
    if not one.keys.reducers or not isinstance(one.plan.reducer, str):
        return False
    try:
        if all(_is_whole(number) for run in (one, other) for number in _numbers_read(runner, run)):
            return all(_agree_when_scaled(runner, one, other, factor) for factor in _FACTORS)
        return _nudges_reach(runner, one, other.rows) and _nudges_reach(runner, other, one.rows)
    except StepFailed:
        return False


def _nudges_reach(runner: TrialRunner, run: StepRun, rows: Sequence[bytes]) -> bool:
    """True if each of these rows lies between what the run gives with its decimals a hair larger and a hair smaller."""
    return _lie_between(rows, run, [_reduce_with(runner, run, partial(_nudged, direction)) for direction in (1, -1)])


def _java_nudges_reach(runner: TrialRunner, run: StepRun, rows: Sequence[bytes]) -> bool:
    """In Java, mrlab can make the job's own arithmetic round each inexact result a little up or down."""
    return _lie_between(rows, run, [runner.run_java(run, nudge=nudge).rows for nudge in (1, -1, 2, -2)])


def _are_near(one: bytes, other: bytes) -> bool:
    """Java jobs often add floats, whose noise shows from the seventh digit on and grows with a long sum."""
    return may_be_noise(one, other) or (not _is_whole(one) and math.isclose(float(one), float(other), rel_tol=1e-3))


def _lie_between(rows: Sequence[bytes], run: StepRun, nudged_results: Sequence[Sequence[bytes]]) -> bool:
    """True if each row that the run lacks has its numbers within the range that the nudged results give for a row."""
    bounds = defaultdict(list)
    for versions in zip(*(map(NUMBER.split, result) for result in nudged_results), strict=False):
        if len(texts := {tuple(pieces[::2]) for pieces in versions}) == 1:
            columns = zip(*(map(float, pieces[1::2]) for pieces in versions), strict=True)
            bounds[texts.pop()].append([[min(column), max(column)] for column in columns])
    missing = compare(rows, run.rows, ordered=False)
    return all(
        any(all(map(_lies_within, pieces[1::2], limits)) for limits in bounds[tuple(pieces[::2])])
        for pieces in (NUMBER.split(rows[at].rstrip(b"\t")) for at in (missing.left if missing else ()))
    )


def _lies_within(number: bytes, limits: list[float]) -> bool:
    value = float(number)
    return limits[0] - abs(value) * _SLACK <= value <= limits[1] + abs(value) * _SLACK


def _nudged(direction: int, number: bytes) -> bytes:
    if _is_whole(number):
        return number
    # Each number moves by a share of its own, so that a ratio of two moves as well.
    share = direction * _NUDGE * (1 + zlib.crc32(number) / 2**32)
    return format(Decimal(repr(float(number) * (1 + share))), "f").encode()


def _agree_when_scaled(runner: TrialRunner, one: StepRun, other: StepRun, factor: int) -> bool:
    """Whole numbers cannot be nudged. Multiplying them makes a real difference larger, and leaves noise invisible."""
    first, second = (_reduce_with(runner, run, lambda number: b"%d" % (int(number) * factor)) for run in (one, other))
    return len(first) == len(one.rows) and not compare(first, second, ordered=False)


def _is_whole(number: bytes) -> bool:
    return number.lstrip(b"-").isdigit()


def _reducer_inputs(runner: TrialRunner, run: StepRun) -> list[list[tuple[bytes, bytes, bytes]]]:
    """Returns each reducer's lines, each cut after its first field, which is never changed."""
    parts = runner.reduce(run.with_reducer(None)).parts
    return [[row.partition(run.plan.output_separator) for row in rows_of((part,))] for part in parts if part.lines]


def _numbers_read(runner: TrialRunner, run: StepRun) -> list[bytes]:
    return [number for lines in _reducer_inputs(runner, run) for *_, rest in lines for number in NUMBER.findall(rest)]


def _reduce_with(runner: TrialRunner, run: StepRun, change: _Change) -> list[bytes]:
    """Runs the reducers again on their lines in the same order, with each number changed."""

    def changed(number: re.Match[bytes]) -> bytes:
        return change(number[0])

    rows: list[bytes] = []
    for lines in _reducer_inputs(runner, run):
        stdin = b"".join(key + run.plan.reduce_input + NUMBER.sub(changed, rest) + b"\n" for key, _, rest in lines)
        output = runner.run_program(run, "reducer", stdin)[0].splitlines()
        rows += (run.plan.output_separator.join(run.plan.reduce_output.split(line)).rstrip(b"\t") for line in output)
    return rows
