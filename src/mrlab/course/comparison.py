"""Compares a result with the solution's. Rounding, blanks at a row's end and undefined order cost nothing."""

import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from decimal import Decimal
from itertools import chain, product

from mrlab.checking.compare import NUMBER, Difference, compare, same_row
from mrlab.course.assignment import Criterion

_MOST_PLACES = 4
# Java's float keeps about seven digits.
_FLOAT_NOISE = Decimal("1e-6")

Rows = Sequence[bytes]


class Comparer:
    def __init__(self, decimals: int | None, solution_rows: Rows) -> None:
        """With no `decimals`, numbers must agree in as many places as the solution writes."""
        if decimals is None:
            numbers = (Decimal(number.decode()) for row in solution_rows for number in NUMBER.findall(row))
            decimals = min(max((-int(number.as_tuple().exponent) for number in numbers), default=0), _MOST_PLACES)
        self._tolerance = Decimal(10) ** -decimals

    def values(self, expected: Rows, result: Rows) -> Difference | None:
        return compare(_trimmed(expected), _trimmed(result), ordered=False, alike=self._alike)

    def is_in_order(self, order: Criterion, expected: Sequence[Rows], result: Sequence[Rows]) -> bool:
        """Takes the rows of each part file of two results that have the same values."""
        if order.within == "result":
            return not self.moved_rows(order, list(chain(*expected)), list(chain(*result)))
        # The solution says nothing about the order of two rows that it writes to different parts.
        for model, part in product(expected, result):
            others = set(difference.right) if (difference := self.values(model, part)) else set()
            remaining = (_fields(row, order.by) for row in model)
            for fields in (_fields(row, order.by) for at, row in enumerate(part) if at not in others):
                if not any(same_row(wanted, fields, self._alike) for wanted in remaining):
                    return False
        return True

    def moved_rows(self, order: Criterion, expected: Rows, result: Rows) -> tuple[int, ...]:
        pairs = zip(*([_fields(row, order.by) for row in rows] for rows in (expected, result)), strict=True)
        return tuple(at for at, (wanted, fields) in enumerate(pairs) if not same_row(wanted, fields, self._alike))

    def format_hint(self, expected: Rows, result: Rows) -> str:
        """Names a way in which the rows are written, if that is all that keeps them from being right."""
        for rewrite, hint in _FORMAT_MISTAKES:
            if not self.values(list(map(rewrite, expected)), list(map(rewrite, result))):
                return hint
        return ""

    def _alike(self, expected: bytes, got: bytes) -> bool:
        wanted, number = Decimal(expected.decode()), Decimal(got.decode())
        if expected.lstrip(b"-").isdigit():
            # 3.0 is 3, but an identifier such as 007 is not 7.
            return wanted == number and not got.lstrip(b"-").isdigit()
        return abs(wanted - number) <= max(self._tolerance, abs(wanted) * _FLOAT_NOISE)


def _trimmed(rows: Rows) -> list[bytes]:
    """Hadoop Streaming adds a tab to a row that has none."""
    return [row.rstrip(b" \t") for row in rows]


def _fields(row: bytes, numbers: Sequence[int]) -> bytes:
    fields = row.rstrip(b" \t").split(b"\t")
    return b"\t".join(field for number, field in enumerate(fields, 1) if number in numbers or not numbers)


def _without_json(row: bytes) -> bytes:
    fields = []
    for field in row.split(b"\t"):
        with suppress(ValueError):
            field = json.loads(field).encode() if field.startswith(b'"') else field
        if field != b"null":
            fields.append(field)
    return b"\t".join(fields)


_FORMAT_MISTAKES: list[tuple[Callable[[bytes], bytes], str]] = [
    (
        lambda row: re.sub(rb"[\s,;:]+", b"\t", row).strip(),
        "The values are right, and only what stands between them differs. A tab is shown as →.",
    ),
    (
        _without_json,
        "The values are right, but they are written as JSON. In mrjob, set OUTPUT_PROTOCOL to TextProtocol or "
        "TextValueProtocol, and yield strings.",
    ),
]
