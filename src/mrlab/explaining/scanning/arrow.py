"""Finds and counts keys with Arrow and NumPy."""

from array import array
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Self, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mrlab.engines.local.bulk.arrays import BINARY, LINE_FEED, Offsets, Strings, cut, laid_out, pieces
from mrlab.engines.local.bulk.groups import Groups, from_lines
from mrlab.engines.local.bulk.keys import reducers, sort_keys
from mrlab.engines.local.records import Batch
from mrlab.explaining.scanning.protocols import WHOLE_LINES
from mrlab.streaming_rules.keys import KeyRules
from mrlab.streaming_rules.lines import LineFormat


def line_offsets(block: bytes, start: int) -> "array[int]":
    return _as_array(start + _line_offsets(block))


def _line_offsets(block: bytes) -> Offsets:
    return np.append(0, np.flatnonzero(np.frombuffer(block, np.uint8) == LINE_FEED) + 1)


def _as_array(numbers: Offsets) -> "array[int]":
    return array("q", numbers.astype(np.int64, copy=False).tobytes())


@dataclass
class ArrowIndex:
    """Each row has a key and its lines, end to end. `edges` has each row's first position, and then the end."""

    keys: Strings
    lines: Strings
    edges: Offsets
    # This stands between key and value in the lines.
    separator: bytes

    @classmethod
    def of_batch(cls, batch: Batch) -> Self:
        groups = cast(Groups, batch)
        edges = np.append(0, groups.rows["count"].to_numpy().cumsum())
        return cls(groups.rows["key"], groups.rows["lines"], edges, groups.separator)

    @classmethod
    def of_lines(cls, block: bytes, form: LineFormat) -> Self:
        if form == WHOLE_LINES:
            data, offsets = np.frombuffer(block, np.uint8), _line_offsets(block)
            keys, lines = pieces(data, offsets[:-1], offsets[1:] - 1), cut(data, offsets)
        else:
            keys, lines = from_lines(block, form, form.separator)
        return cls(keys, lines, np.arange(len(keys) + 1), form.separator)

    def __len__(self) -> int:
        return int(self.edges[-1])

    def find(self, keys: Collection[bytes]) -> Iterator[tuple[bytes, Sequence[int]]]:
        wanted = list(keys)
        matches = pc.index_in(self.keys, pa.array(wanted, BINARY))
        rows = pc.indices_nonzero(matches.is_valid()).to_numpy().astype(np.int64)
        numbers = matches.drop_null().to_numpy()
        if len(self) > len(self.keys):
            for number, row in zip(numbers.tolist(), rows.tolist(), strict=True):
                yield wanted[number], range(self.edges[row], self.edges[row + 1])
            return
        # Each row is one record, so a common key has too many rows to yield one by one.
        order = np.argsort(numbers.astype(np.min_scalar_type(len(wanted))), kind="stable")
        numbers, positions = numbers[order], rows[order].data
        for start, end in pairwise([*np.flatnonzero(np.diff(numbers, prepend=-1)).tolist(), len(numbers)]):
            yield wanted[numbers[start]], positions[start:end]

    def value(self, position: int) -> bytes:
        row = int(np.searchsorted(self.edges, position, "right")) - 1
        skipped = position - int(self.edges[row])
        line: bytes = self.lines[row].as_py().split(b"\n", skipped + 1)[skipped]
        return line[len(self.keys[row].as_py()) + len(self.separator) :]

    @cached_property
    def _group_rows(self) -> Offsets:
        changes = pc.not_equal(self.keys[1:], self.keys[:-1]).to_numpy(zero_copy_only=False)
        return np.flatnonzero(np.append(True, changes))

    @property
    def group_count(self) -> int:
        return len(self._group_rows)

    def group_key(self, group: int) -> bytes:
        key: bytes = self.keys[int(self._group_rows[group])].as_py()
        return key

    def find_groups(self, keys: Collection[bytes]) -> list[int]:
        is_wanted = pc.is_in(self.keys, pa.array(list(keys), BINARY)).to_numpy(zero_copy_only=False)
        return np.flatnonzero(is_wanted[self._group_rows]).tolist()

    def group_offsets(self, separator: bytes, start: int) -> "array[int]":
        offsets = start + laid_out(self.lines)[1] + self.edges * (len(separator) - len(self.separator))
        return _as_array(offsets[np.append(self._group_rows, -1)])

    def key_lengths(self) -> "array[int]":
        return _as_array(np.diff(laid_out(self.keys)[1])[self._group_rows])

    def tally(self) -> "ArrowTally":
        return ArrowTally(self.keys.take(self._group_rows), np.diff(self.edges[np.append(self._group_rows, -1)]))


@dataclass(frozen=True)
class ArrowTally:
    keys: Strings
    counts: Offsets

    @classmethod
    def of_lines(cls, block: bytes, form: LineFormat) -> Self:
        counted = from_lines(block, form, form.separator)[0].value_counts()
        return cls(counted.field("values"), counted.field("counts").to_numpy())

    @classmethod
    def summed(cls, tallies: Iterable[Self]) -> Self:
        parts = list(tallies) or [cls(pa.array([], BINARY), np.zeros(0, np.int64))]
        keys = pa.concat_arrays([part.keys for part in parts])
        return cls._added_up(keys, np.concatenate([part.counts for part in parts]))

    @classmethod
    def _added_up(cls, keys: Strings, counts: Offsets) -> Self:
        encoded = keys.dictionary_encode()
        return cls(encoded.dictionary, np.bincount(encoded.indices.to_numpy(), counts).astype(np.int64))

    def __len__(self) -> int:
        return len(self.keys)

    def __contains__(self, key: bytes) -> bool:
        return bool(pc.index(self.keys, pa.scalar(key, BINARY)).as_py() >= 0)

    def split(self, shares: int) -> list[Self]:
        numbers = reducers(self.keys, KeyRules(map_output=LineFormat(), reducers=shares))
        return [self._where(numbers == share) for share in range(shares)]

    def heaviest(self, count: int) -> list[tuple[bytes, int]]:
        rows = pa.record_batch({"key": self.keys, "count": self.counts})
        if len(self) > count:
            rows = rows.take(pc.select_k_unstable(rows, count, [("count", "descending"), ("key", "ascending")]))
        return list(zip(rows["key"].to_pylist(), rows["count"].to_pylist(), strict=True))

    def first(self, rules: KeyRules) -> bytes | None:
        keys = self.keys
        if rules.sort_fields and len(keys):
            sortable = sort_keys(keys, rules)
            keys = keys.filter(pc.equal(sortable, pc.min(sortable)))
        return cast(bytes | None, pc.min(keys).as_py())

    def starting_with(self, prefix: bytes) -> Self:
        return self._where(pc.starts_with(self.keys, prefix))

    def by_partition_fields(self, rules: KeyRules) -> Self:
        return self._added_up(self._labels(rules), self.counts)

    def with_labels(self, labels: Sequence[bytes], rules: KeyRules) -> list[Self]:
        numbers = pc.index_in(self._labels(rules), pa.array(labels, BINARY)).fill_null(-1).to_numpy()
        return [self._where(numbers == number) for number in range(len(labels))]

    def _labels(self, rules: KeyRules) -> Strings:
        fields = tuple(replace(field, numeric=False, reverse=False) for field in rules.partition_fields)
        return sort_keys(self.keys, replace(rules, sort_fields=fields)) if len(self) else self.keys

    def _where(self, is_kept: object) -> Self:
        rows = np.flatnonzero(np.asarray(is_kept))
        return type(self)(self.keys.take(rows), self.counts[rows])
