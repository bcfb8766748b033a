"""Partitions and sorts what mappers write, and merges it for combiners and reducers."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, groupby
from operator import itemgetter
from pathlib import Path

from mrlab.engines.local.conditions import Conditions, ValueOrder
from mrlab.engines.local.hadoop_order import merge_order, spill_order
from mrlab.engines.local.keys import Comparator, KeyRules
from mrlab.engines.local.lines import Pair
from mrlab.engines.local.records import Batch, Records, batched, unbatched


@dataclass(frozen=True)
class Segment:
    """Records for one reducer, in the order that they were sorted or a combiner wrote them."""

    records: Records
    # As Hadoop stores them.
    size: int

    def __len__(self) -> int:
        return len(self.records)


# By reducer.
Spill = dict[int, list[Segment]]


class Shuffle:
    def __init__(self, keys: KeyRules, separator: bytes, folder: Path, checkpoint: Callable[[], None]) -> None:
        self._keys = keys
        self._separator = separator
        self._folder = folder
        self._checkpoint = checkpoint
        self._compare = keys.comparator()

    def sort(self, blocks: Iterable[bytes]) -> Spill:
        """Takes a mapper's lines."""
        reducer = cache(lambda key: self._keys.route(key).reducer if self._keys.reducers > 1 else 0)
        compare = self._compare
        records = [(reducer(pair[0]), pair) for block in blocks for pair in self._keys.map_output.pairs(block)]
        ordered = spill_order(records, lambda one, other: one[0] - other[0] or compare(one[1][0], other[1][0]))
        return {
            partition: self.store(pair for _, pair in group) for partition, group in groupby(ordered, itemgetter(0))
        }

    def store(self, pairs: Iterable[Pair]) -> list[Segment]:
        """Keeps the order: Hadoop neither sorts nor partitions what a combiner writes."""
        records = Records.write(self._folder, batched(pairs))
        return [Segment(records, sum(map(_stored_size, chain.from_iterable(records))))] if records else []

    def merge(self, segments: Sequence[Segment]) -> Iterator[Batch]:
        compare = self._compare
        return batched(merge_order((s.records for s in segments), lambda one, other: compare(one[0], other[0])))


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
