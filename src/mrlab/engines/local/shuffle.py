"""Partitions and sorts what mappers write, and merges it for combiners and reducers."""

import random
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cache, cmp_to_key, lru_cache
from itertools import chain, groupby
from math import inf
from operator import itemgetter
from pathlib import Path
from typing import Any, TypeVar

from mrlab.engines.local.bulk import count_lines, sorter
from mrlab.engines.local.conditions import ValueOrder
from mrlab.engines.local.plan import Plan
from mrlab.engines.local.records import Batch, Records, batched, unbatched
from mrlab.engines.local.splits import cores
from mrlab.streaming_rules.hadoop_order import merge_order, spill_order
from mrlab.streaming_rules.keys import KeyRules
from mrlab.streaming_rules.lines import BLOCK_BYTES, Pair

T = TypeVar("T")


# Up to this many records, a spill is sorted with exactly Hadoop's comparisons, and twice as many are merged that way.
# That takes about as long as importing the libraries that sort more.
EXACT_RECORDS = 20_000
# This is what one task sorts in memory at a time. Sorting takes about ten times as much, and is slower in larger runs.
RUN_BYTES = min(4 * 2**20, 48 * 2**20 // cores())
# A short record costs more in bookkeeping than in text.
_LEAST_RECORD_BYTES = 10
_MERGE_WIDTH = max(4, min(32 * 2**20, 64 * 2**20 // cores()) // BLOCK_BYTES)


@dataclass(frozen=True)
class Segment:
    """Records for one reducer, in the order that they were sorted or a combiner wrote them."""

    records: Records
    # This is the size in bytes as Hadoop stores the records. It is None if they are too many to be merged exactly.
    size: int | None = None
    in_bulk: bool = False

    def __len__(self) -> int:
        return len(self.records)


# A spill holds the segments for each reducer, by the reducer's number.
Spill = dict[int, list[Segment]]


class Shuffle:
    """Sorts and merges records for one task."""

    def __init__(self, keys: KeyRules, separator: bytes, folder: Path, checkpoint: Callable[[], None]) -> None:
        self._keys = keys
        # Large input is kept as the lines that the reducer will read.
        self._separator = b"\t" if b"\n" in separator else separator
        self._folder = folder
        self._checkpoint = checkpoint
        self._compare = keys.comparator()

    def sort(self, blocks: Iterable[bytes], *, ties_matter: bool = True) -> Spill:
        """Partitions and sorts a mapper's lines. A thread sorts each run while the mapper writes the next."""
        spill: Spill = {}

        def sort_run(text: bytes) -> None:
            for partition, run in sorter(self._keys, self._separator).sort_lines(text):
                spill.setdefault(partition, []).append(self._run(run))

        sorting: Future[None] | None = None
        with ThreadPoolExecutor(1) as helper:
            for lines in _runs(blocks, lambda block: max(len(block), _LEAST_RECORD_BYTES * count_lines(block))):
                text = b"".join(lines)
                lines.clear()
                if sorting:
                    sorting.result()
                elif not spill and len(text) < RUN_BYTES and count_lines(text) <= EXACT_RECORDS:
                    spill |= self._sort_exactly(text, ties_matter)
                    continue
                sorting = helper.submit(sort_run, text)
            if sorting:
                sorting.result()
        return spill

    def store(self, pairs: Iterable[Pair]) -> list[Segment]:
        """Stores records in the given order, since Hadoop neither sorts nor partitions what a combiner writes."""
        records = Records.write(self._folder, batched(pairs))
        lengths = map(len, chain.from_iterable(records))
        size = sum(map(_stored_size, lengths)) if len(records) <= 2 * EXACT_RECORDS else None
        return [Segment(records, size)] if records else []

    def merge(self, segments: Sequence[Segment]) -> Iterator[Batch]:
        if len(segments) == 1:
            yield from segments[0].records.batches
        elif sum(map(len, segments)) <= 2 * EXACT_RECORDS and sum(s.size or inf for s in segments) <= 2 * RUN_BYTES:
            compare = self._compare
            yield from batched(merge_order((s.records for s in segments), lambda one, other: compare(one[0], other[0])))
        else:
            yield from self._merge_in_bulk(segments)

    def _sort_exactly(self, text: bytes, ties_matter: bool) -> Spill:
        reducer = cache(lambda key: self._keys.route(key).reducer if self._keys.reducers > 1 else 0)

        def by_reducer_and_key(one: bytes, other: bytes) -> int:
            return reducer(one) - reducer(other) or self._compare(one, other)

        sort_key: Callable[[bytes], Any]
        if self._keys.sort_fields:
            # The sort often asks again about the same two keys.
            sort_key = cmp_to_key(lru_cache(4096)(by_reducer_and_key if self._keys.reducers > 1 else self._compare))
        else:
            sort_key = cache(lambda key: reducer(key).to_bytes(4) + key)
        sort: Callable[..., list[Pair]] = spill_order if ties_matter or self._keys.sort_fields else sorted
        ordered = sort(self._keys.map_output.pairs(text), key=lambda pair: sort_key(pair[0]))
        return {number: self.store(group) for number, group in groupby(ordered, lambda pair: reducer(pair[0]))}

    def _merge_in_bulk(self, segments: Sequence[Segment]) -> Iterator[Batch]:
        bulk = sorter(replace(self._keys, reducers=1), self._separator)

        def merged(runs: Iterable[Segment], *, as_blocks: bool) -> Iterator[Batch]:
            for batch in bulk.merge([run.records.batches for run in runs], as_blocks=as_blocks):
                self._checkpoint()
                yield batch

        runs = deque(segment for segment in segments if segment.in_bulk)
        others = (batch.pairs() for segment in segments if not segment.in_bulk for batch in segment.records.batches)
        # A record takes more memory as Python objects than as a line.
        for lists in _runs(others, lambda pairs: sum(map(len, chain.from_iterable(pairs))) + 40 * len(pairs)):
            self._checkpoint()
            runs += (self._run(blocks) for _, blocks in bulk.sort_pairs(list(chain.from_iterable(lists))))
        while (extra := len(runs) - _MERGE_WIDTH) > 0:
            first = [runs.popleft() for _ in range(min(extra + 1, _MERGE_WIDTH))]
            runs.append(self._run(merged(first, as_blocks=True)))
        return merged(runs, as_blocks=False)

    def _run(self, blocks: Iterable[Batch]) -> Segment:
        return Segment(Records.write(self._folder, blocks), in_bulk=True)


def _runs(items: Iterable[T], weight: Callable[[T], int]) -> Iterator[list[T]]:
    """Yields the items, in lists that are worth sorting at once."""
    run: list[T] = []
    total = 0
    for item in items:
        run.append(item)
        if (total := total + weight(item)) >= RUN_BYTES:
            yield run
            run, total = [], 0
    if run:
        yield run


@lru_cache(maxsize=1024)
def _stored_size(text_length: int) -> int:
    """Returns a key's or value's size in Hadoop's map output, where it has two length prefixes."""

    def with_length(length: int) -> int:
        return length + 1 + ((length.bit_length() + 7) // 8 if length > 127 else 0)

    return with_length(with_length(text_length))


def reordered(batches: Iterator[Batch], plan: Plan, salt: str) -> Iterator[Batch]:
    """Puts the records whose keys tie into the order that the conditions ask for."""
    order = plan.conditions.order
    if order is ValueOrder.DEFAULT:
        return batches
    compare, generator = plan.keys.comparator(), random.Random(f"{order.removeprefix('shuffled')} {salt}")

    def arranged(tied: list[Pair]) -> list[Pair]:
        if order in (ValueOrder.ASCENDING, ValueOrder.DESCENDING):
            return sorted(tied, reverse=order is ValueOrder.DESCENDING)
        if order is ValueOrder.INTERLEAVED:
            turns = ((turn, pair) for pair, count in Counter(tied).most_common() for turn in range(count))
            return [pair for _, pair in sorted(turns, key=itemgetter(0))]
        return generator.sample(tied, len(tied))

    def pairs() -> Iterator[Pair]:
        tied: list[Pair] = []
        for pair in unbatched(batches):
            if tied and pair[0] != tied[0][0] and compare(tied[0][0], pair[0]):
                yield from arranged(tied)
                tied = []
            tied.append(pair)
        yield from arranged(tied)

    return batched(pairs())
