"""Partitions and sorts what mappers write, and merges it for combiners and reducers."""

import random
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain, groupby
from math import inf
from operator import itemgetter
from pathlib import Path
from typing import TypeVar, cast

from mrlab.engines.local.conditions import Conditions, ValueOrder
from mrlab.engines.local.hadoop_order import merge_order, spill_order
from mrlab.engines.local.keys import Comparator, KeyRules
from mrlab.engines.local.lines import BLOCK_BYTES, Pair
from mrlab.engines.local.records import Batch, Records, batched, unbatched
from mrlab.engines.local.splits import cores

T = TypeVar("T")


# Up to this many records, a spill is sorted move for move as Hadoop sorts it, and twice as many are merged so.
# That takes about as long as importing the libraries that sort more.
EXACT_RECORDS = 20_000
# What one task sorts in memory at a time. Sorting takes about ten times as much, and is slower in larger runs.
RUN_BYTES = min(4 * 2**20, 48 * 2**20 // cores())
# A short record costs more in bookkeeping than in text.
_LEAST_RECORD_BYTES = 10
_MERGE_WIDTH = max(4, min(32 * 2**20, 64 * 2**20 // cores()) // BLOCK_BYTES)


@dataclass(frozen=True)
class Segment:
    """Records for one reducer, in the order that they were sorted or a combiner wrote them."""

    records: Records
    # As Hadoop stores them. It is None for a run of `bulk`, and for more records than are merged exactly.
    size: int | None = None
    in_bulk: bool = False

    def __len__(self) -> int:
        return len(self.records)


# By reducer.
Spill = dict[int, list[Segment]]


class Shuffle:
    """One task's share of the work."""

    def __init__(self, keys: KeyRules, separator: bytes, folder: Path, checkpoint: Callable[[], None]) -> None:
        self._keys = keys
        # Large input is kept as the lines that the reducer will read.
        self._separator = b"\t" if b"\n" in separator else separator
        self._folder = folder
        self._checkpoint = checkpoint
        self._compare = keys.comparator()

    def sort(self, blocks: Iterable[bytes]) -> Spill:
        """Takes a mapper's lines."""
        spill: Spill = {}
        for lines in _runs(blocks, lambda block: max(len(block), _LEAST_RECORD_BYTES * block.count(b"\n"))):
            text = b"".join(lines)
            lines.clear()
            if not spill and len(text) < RUN_BYTES and text.count(b"\n") <= EXACT_RECORDS:
                spill = self._sort_exactly(text)
                continue
            from mrlab.engines.local.bulk import groups

            records = groups.from_lines(text, self._keys.map_output, self._separator)
            for partition, run in groups.sort(*records, self._keys, self._separator):
                spill.setdefault(partition, []).append(self._run(run.blocks()))
            del records, run
        return spill

    def store(self, pairs: Iterable[Pair]) -> list[Segment]:
        """Keeps the order: Hadoop neither sorts nor partitions what a combiner writes."""
        records = Records.write(self._folder, batched(pairs))
        size = sum(map(_stored_size, chain.from_iterable(records))) if len(records) <= 2 * EXACT_RECORDS else None
        return [Segment(records, size)] if records else []

    def merge(self, segments: Sequence[Segment]) -> Iterator[Batch]:
        if len(segments) == 1:
            yield from segments[0].records.batches
        elif sum(map(len, segments)) <= 2 * EXACT_RECORDS and sum(s.size or inf for s in segments) <= 2 * RUN_BYTES:
            compare = self._compare
            yield from batched(merge_order((s.records for s in segments), lambda one, other: compare(one[0], other[0])))
        else:
            yield from self._merge_in_bulk(segments)

    def _sort_exactly(self, text: bytes) -> Spill:
        reducer = cache(lambda key: self._keys.route(key).reducer if self._keys.reducers > 1 else 0)
        compare = self._compare
        records = [(reducer(pair[0]), pair) for pair in self._keys.map_output.pairs(text)]
        ordered = spill_order(records, lambda one, other: one[0] - other[0] or compare(one[1][0], other[1][0]))
        return {number: self.store(map(itemgetter(1), group)) for number, group in groupby(ordered, itemgetter(0))}

    def _merge_in_bulk(self, segments: Sequence[Segment]) -> Iterator[Batch]:
        from mrlab.engines.local.bulk import groups, merge

        def merged(runs: Iterable[Segment]) -> Iterator[groups.Groups]:
            sources = [cast(Iterable[groups.Groups], run.records.batches) for run in runs]
            for stretch in merge.merge(sources, self._separator):
                self._checkpoint()
                yield stretch

        runs = deque(segment for segment in segments if segment.in_bulk)
        others = (batch.pairs() for segment in segments if not segment.in_bulk for batch in segment.records.batches)
        unpartitioned = replace(self._keys, reducers=1)
        # A record weighs more as Python's objects than as a line.
        for lists in _runs(others, lambda pairs: sum(map(len, chain.from_iterable(pairs))) + 40 * len(pairs)):
            self._checkpoint()
            records = groups.from_pairs(list(chain.from_iterable(lists)), self._separator)
            runs += (self._run(run.blocks()) for _, run in groups.sort(*records, unpartitioned, self._separator))
        while (extra := len(runs) - _MERGE_WIDTH) > 0:
            first = [runs.popleft() for _ in range(min(extra + 1, _MERGE_WIDTH))]
            runs.append(self._run(block for stretch in merged(first) for block in stretch.blocks()))
        return merged(runs)

    def _run(self, blocks: Iterable[Batch]) -> Segment:
        return Segment(Records.write(self._folder, blocks), in_bulk=True)


def _runs(items: Iterable[T], weight: Callable[[T], int]) -> Iterator[list[T]]:
    """The items, in lists that are worth sorting at once."""
    run: list[T] = []
    total = 0
    for item in items:
        run.append(item)
        if (total := total + weight(item)) >= RUN_BYTES:
            yield run
            run, total = [], 0
    if run:
        yield run


def _stored_size(text: bytes) -> int:
    """Hadoop writes the length before the bytes, and then the length of both before that."""

    def with_length(length: int) -> int:
        return length + 1 + (length.bit_length() + 7) // 8 * (length > 127)

    return with_length(with_length(len(text)))


def reordered(batches: Iterator[Batch], compare: Comparator, conditions: Conditions, salt: str) -> Iterator[Batch]:
    """Puts the records whose keys tie into the order that the conditions ask for."""
    order = conditions.value_order
    if order is ValueOrder.DEFAULT:
        return batches
    chance = random.Random(f"{conditions.seed} {salt}")

    def arranged(tied: list[Pair]) -> list[Pair]:
        if order is ValueOrder.SHUFFLED:
            return chance.sample(tied, len(tied))
        if order is ValueOrder.INTERLEAVED:
            turns = ((turn, pair) for pair, count in Counter(tied).most_common() for turn in range(count))
            return [pair for _, pair in sorted(turns, key=itemgetter(0))]
        return tied[::-1] if order is ValueOrder.REVERSED else sorted(tied, reverse=order is ValueOrder.DESCENDING)

    def pairs() -> Iterator[Pair]:
        tied: list[Pair] = []
        for pair in unbatched(batches):
            if tied and pair[0] != tied[0][0] and compare(tied[0][0], pair[0]):
                yield from arranged(tied)
                tied = []
            tied.append(pair)
        yield from arranged(tied)

    return batched(pairs())
