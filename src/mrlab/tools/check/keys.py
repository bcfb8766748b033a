"""What can be seen in a mapper's output without another run."""

from collections.abc import Iterable
from functools import cmp_to_key
from itertools import takewhile

from mrlab.engines.local import KeyRules, Pair
from mrlab.tools.check.bench import StepRun


def in_key_order(records: Iterable[Pair], keys: KeyRules) -> list[Pair]:
    place = cmp_to_key(keys.comparator())
    return sorted(sorted(records), key=lambda record: place(record[0])) if keys.sort_fields else sorted(records)


def shared_start(one: bytes, other: bytes) -> int:
    """How many bytes they begin alike with."""
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))))


def without_separator(run: StepRun) -> list[bytes]:
    separator = run.keys.map_output.separator
    return [line for line in b"".join(run.mapped).splitlines() if separator not in line]


def lacks_sort_field(run: StepRun) -> bool:
    keys = {key for key, _ in run.records}
    separator = run.keys.field_separator
    return bool(keys) and any(all(field.text(key, separator) is None for key in keys) for field in run.keys.sort_fields)
