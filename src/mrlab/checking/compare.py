"""Compares two results as sets of rows with their counts, or in order, and forgives floating-point noise."""

import math
import re
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal

# This matches a number that is not part of a word, a version or an address. Numbers too long for a float stay text.
NUMBER = re.compile(rb"(?<![\w.])(-?\d{1,40}(?:\.\d{1,40})?(?:[eE][-+]?\d{1,2})?)(?!\d|\.\d)")
# Rows that differ in their numbers alone are sorted by those, and a row's match is among this many next ones.
_NEIGHBOURS = 8

Alike = Callable[[bytes, bytes], bool]


@dataclass(frozen=True)
class Difference:
    """Holds the indexes of the rows that the other result lacks, or has elsewhere if only the order differs."""

    left: tuple[int, ...]
    right: tuple[int, ...]
    order_only: bool = False


def within_noise(one: bytes, other: bytes) -> bool:
    """True for numbers such as 0.30000000000000004 and 0.3. Two whole numbers never differ by noise."""
    if one.lstrip(b"-").isdigit() and other.lstrip(b"-").isdigit():
        return False
    a, b = float(one), float(other)
    gap = abs(a - b)
    if math.isclose(a, b, rel_tol=1e-13) or (not (a and b) and gap < 1e-9):
        return True
    # Subtracting large numbers leaves more noise, which shows as a number that fills all of a float's digits.
    noisy = max(len(Decimal(number.decode()).as_tuple().digits) for number in (one, other)) >= 12
    return noisy and (gap < (1e-13 if a and b else 1e-6) or (gap < 1e-4 and math.isclose(a, b, rel_tol=1e-7)))


def may_be_noise(one: bytes, other: bytes) -> bool:
    """True for numbers such as 2.67 and 2.68, either of which noise can make of 2.675. Only an experiment can tell."""
    a, b = Decimal(one.decode()), Decimal(other.decode())
    place = min(int(a.as_tuple().exponent), int(b.as_tuple().exponent))
    return within_noise(one, other) or (place < 0 and abs(a - b) <= max(Decimal(10) ** place, Decimal("1e-9")))


def compare(
    left: Sequence[bytes], right: Sequence[bytes], ordered: bool, alike: Alike = within_noise
) -> Difference | None:
    lonely_left, lonely_right = _unmatched(left, right, alike)
    if lonely_left or lonely_right:
        return Difference(lonely_left, lonely_right)
    if ordered and (moved := tuple(at for at, row in enumerate(left) if not same_row(row, right[at], alike))):
        return Difference(moved, moved, order_only=True)
    return None


def same_row(one: bytes, other: bytes, alike: Alike) -> bool:
    if one == other:
        return True
    here, there = NUMBER.split(one), NUMBER.split(other)
    return here[::2] == there[::2] and all(a == b or alike(a, b) for a, b in zip(here[1::2], there[1::2], strict=True))


def _unmatched(left: Sequence[bytes], right: Sequence[bytes], alike: Alike) -> tuple[tuple[int, ...], tuple[int, ...]]:
    waiting: dict[bytes, list[int]] = defaultdict(list)
    for at in reversed(range(len(right))):
        waiting[right[at]].append(at)
    rest_left = []
    for at, row in enumerate(left):
        if places := waiting.get(row):
            places.pop()
        else:
            rest_left.append(at)
    rest_right = [at for places in waiting.values() for at in places]
    if not (rest_left and rest_right):
        return tuple(rest_left), tuple(sorted(rest_right))

    candidates = deque(sorted((_outline(right[at]), at) for at in rest_right))
    lonely_left: list[int] = []
    lonely_right: list[int] = []
    for outline, at in sorted((_outline(left[at]), at) for at in rest_left):
        while len(candidates) > _NEIGHBOURS and candidates[_NEIGHBOURS // 2][0] < outline:
            lonely_right.append(candidates.popleft()[1])
        near = (candidates[place] for place in range(min(_NEIGHBOURS, len(candidates))))
        if match := next(
            (each for each in near if each[0][0] == outline[0] and same_row(left[at], right[each[1]], alike)), None
        ):
            candidates.remove(match)
        else:
            lonely_left.append(at)
    return tuple(sorted(lonely_left)), tuple(sorted([*lonely_right, *(at for _, at in candidates)]))


def _outline(row: bytes) -> tuple[list[bytes], list[float]]:
    """Returns a row's text, and its numbers without the noise."""
    pieces = NUMBER.split(row)
    return pieces[::2], [float(f"{float(number):.10g}" if b"." in number else number) for number in pieces[1::2]]
