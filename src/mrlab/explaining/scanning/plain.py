"""Finds and counts keys with Python's own lists and dictionaries."""

import heapq
from array import array
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, cmp_to_key
from itertools import accumulate, chain, compress, count
from operator import itemgetter, ne
from typing import Self
from zlib import crc32

from mrlab.streaming_rules.keys import KeyRules
from mrlab.streaming_rules.lines import LineFormat, Pair


class PlainIndex:
    def __init__(self, pairs: list[Pair]) -> None:
        self._pairs = pairs
        self._keys: list[bytes] = list(map(itemgetter(0), pairs))

    def __len__(self) -> int:
        return len(self._pairs)

    def find(self, keys: Collection[bytes]) -> Iterator[tuple[bytes, Sequence[int]]]:
        found = defaultdict(list)
        for position in compress(count(), map(keys.__contains__, self._keys)):
            found[self._keys[position]].append(position)
        return iter(found.items())

    def value(self, position: int) -> bytes:
        return self._pairs[position][1]

    @cached_property
    def _group_starts(self) -> list[int]:
        return list(compress(count(), map(ne, self._keys, chain([None], self._keys))))

    @property
    def group_count(self) -> int:
        return len(self._group_starts)

    def group_key(self, group: int) -> bytes:
        return self._keys[self._group_starts[group]]

    def find_groups(self, keys: Collection[bytes]) -> list[int]:
        return list(compress(count(), map(keys.__contains__, map(self._keys.__getitem__, self._group_starts))))

    def group_offsets(self, separator: bytes, start: int) -> "array[int]":
        rest = len(separator) + 1
        offsets = list(accumulate((len(key) + len(value) + rest for key, value in self._pairs), initial=start))
        return array("q", map(offsets.__getitem__, [*self._group_starts, -1]))

    def key_lengths(self) -> "array[int]":
        return array("q", (len(self._keys[start]) for start in self._group_starts))

    def tally(self) -> "PlainTally":
        return PlainTally(Counter(self._keys))


@dataclass(frozen=True)
class PlainTally:
    counts: dict[bytes, int]

    @classmethod
    def of_lines(cls, block: bytes, form: LineFormat) -> Self:
        return cls(Counter(map(itemgetter(0), form.pairs(block))))

    @classmethod
    def summed(cls, tallies: Iterable[Self]) -> Self:
        counts: Counter[bytes] = Counter()
        for tally in tallies:
            counts.update(tally.counts)
        return cls(counts)

    def __len__(self) -> int:
        return len(self.counts)

    def __contains__(self, key: bytes) -> bool:
        return key in self.counts

    def split(self, shares: int) -> list[Self]:
        parts = [type(self)({}) for _ in range(shares)]
        for key, records in self.counts.items():
            parts[crc32(key) % shares].counts[key] = records
        return parts

    def heaviest(self, count: int) -> list[tuple[bytes, int]]:
        return heapq.nsmallest(count, self.counts.items(), key=lambda item: (-item[1], item[0]))

    def first(self, rules: KeyRules) -> bytes | None:
        return first_key(self.counts, rules)

    def starting_with(self, prefix: bytes) -> Self:
        return type(self)({key: records for key, records in self.counts.items() if key.startswith(prefix)})

    def by_partition_fields(self, rules: KeyRules) -> Self:
        counts: Counter[bytes] = Counter()
        for key, records in self.counts.items():
            counts[partition_label(rules, key)] += records
        return type(self)(counts)

    def with_labels(self, labels: Sequence[bytes], rules: KeyRules) -> list[Self]:
        parts = {label: type(self)({}) for label in labels}
        for key, records in self.counts.items():
            if (label := partition_label(rules, key)) in parts:
                parts[label].counts[key] = records
        return list(parts.values())


def first_key(keys: Iterable[bytes], rules: KeyRules) -> bytes | None:
    """Returns the key that a reducer would get first. In a secondary sort, that is the one that counts."""
    return min(sorted(keys), key=cmp_to_key(rules.comparator()), default=None)


def partition_label(rules: KeyRules, key: bytes) -> bytes:
    """Returns bytes that are the same for all keys whose partition fields are, and that sort as those fields do."""
    texts = (field.text(key, rules.field_separator) for field in rules.partition_fields)
    return b"".join(b"\0" if text is None else b"\1" + text + b"\0\0" for text in texts)
