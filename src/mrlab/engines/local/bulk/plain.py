"""States what the shuffle needs for large input, and does it with Python's own sort and merge."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from functools import cmp_to_key
from typing import Any, Protocol

from mrlab.engines.local.records import Batch, batched, unbatched
from mrlab.streaming_rules.keys import KeyRules
from mrlab.streaming_rules.lines import Pair

# These are the sorted records for each reducer that gets any, in blocks that are small enough for a merge to hold many.
Runs = Iterator[tuple[int, Iterator[Batch]]]


class Sorter(Protocol):
    """A sort puts the later of two records with one key first. A merge takes ties in the order of its sources."""

    def sort_lines(self, text: bytes) -> Runs: ...

    def sort_pairs(self, pairs: list[Pair]) -> Runs: ...

    def merge(self, sources: Sequence[Iterable[Batch]], *, as_blocks: bool) -> Iterator[Batch]: ...


class PlainSorter:
    def __init__(self, rules: KeyRules) -> None:
        self._rules = rules
        compare = rules.comparator()
        # To Hadoop's comparator, a key that lacks a sort field is less than itself.
        self._order: Any = cmp_to_key(lambda a, b: 0 if a == b else compare(a, b)) if rules.sort_fields else bytes

    def sort_lines(self, text: bytes) -> Runs:
        return self.sort_pairs(self._rules.map_output.pairs(text))

    def sort_pairs(self, pairs: list[Pair]) -> Runs:
        groups: dict[bytes, list[Pair]] = {}
        for pair in pairs:
            groups.setdefault(pair[0], []).append(pair)
        runs: dict[int, list[Pair]] = {}
        for key in sorted(groups, key=self._order):
            reducer = self._rules.route(key).reducer if self._rules.reducers > 1 else 0
            runs.setdefault(reducer, []).extend(reversed(groups[key]))
        return ((reducer, batched(runs[reducer])) for reducer in sorted(runs))

    def merge(self, sources: Sequence[Iterable[Batch]], *, as_blocks: bool) -> Iterator[Batch]:
        return batched(heapq.merge(*map(unbatched, sources), key=lambda pair: self._order(pair[0])))
