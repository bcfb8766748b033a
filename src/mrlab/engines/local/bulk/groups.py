"""Sorted records, kept as one row for each run of equal keys. Sorting and merging then handle a key once."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mrlab.engines.local.bulk.arrays import BINARY, Strings, cut, joined, laid_out, pieces
from mrlab.engines.local.bulk.keys import reducers, sort_keys
from mrlab.engines.local.keys import KeyRules
from mrlab.engines.local.lines import BLOCK_BYTES, LineFormat, Pair, join_pairs

_LINE_FEED = 10


@dataclass(frozen=True)
class Groups:
    """A batch whose rows hold `key`, the group's `lines` end to end, and their `count`. It sorts by its last column."""

    rows: Any
    # Between key and value in the lines.
    separator: bytes

    def __reduce__(self) -> tuple[Any, ...]:
        # Pickled as it is, a slice would take all the memory that it is a slice of.
        return _restore, (self.rows.schema, self.rows.serialize(), self.separator)

    def __len__(self) -> int:
        return int(self.rows["count"].to_numpy().sum())

    def pairs(self) -> list[Pair]:
        groups = zip(self.rows["key"].to_pylist(), self.rows["lines"].to_pylist(), strict=True)
        skip = len(self.separator)
        return [(key, line[len(key) + skip :]) for key, lines in groups for line in lines[:-1].split(b"\n")]

    def text(self, separator: bytes) -> bytes:
        if separator == self.separator:
            return laid_out(self.rows["lines"])[0].tobytes()
        return join_pairs(self.pairs(), separator)

    def groups(self) -> tuple[bytes, bytes, int]:
        keys = self.rows["key"]
        return keys[0].as_py(), keys[-1].as_py(), 1 + pc.not_equal(keys[1:], keys[:-1]).true_count

    def blocks(self) -> Iterator["Groups"]:
        """The same rows, in batches that are small enough for a merge to hold many."""
        ends = laid_out(self.rows["lines"])[1][1:] + 32 * np.arange(self.rows.num_rows)
        edges = np.unique(np.searchsorted(ends, np.arange(0, ends[-1], BLOCK_BYTES)))
        for start, end in pairwise([*edges.tolist(), self.rows.num_rows]):
            yield Groups(self.rows[start:end], self.separator)


def _restore(schema: Any, serialized: Any, separator: bytes) -> Groups:
    return Groups(pa.ipc.read_record_batch(serialized, schema), separator)


def from_lines(text: bytes, form: LineFormat, separator: bytes) -> tuple[Strings, Strings]:
    """The key of each of a mapper's lines, and the line with `separator` after the key."""
    if len(form.separator) > 1:
        parts = pc.split_pattern(pc.split_pattern(pa.array([text[:-1]], BINARY), b"\n").values, form.separator)
        between = pa.scalar(form.separator, BINARY)
        keys = pc.binary_join(pc.list_slice(parts, 0, min(form.key_fields, len(text))), between)
        values = pc.binary_join(pc.list_slice(parts, min(form.key_fields, len(text))), between)
        return keys, joined([keys, separator, values, b"\n"])
    data = np.frombuffer(text, np.uint8)
    marks = np.flatnonzero((data == _LINE_FEED) | (data == form.separator[0]))
    last_marks = np.flatnonzero(data[marks] == _LINE_FEED)
    offsets = np.concatenate([[0], marks[last_marks] + 1])
    key_marks = np.concatenate([[-1], last_marks[:-1]]) + min(form.key_fields, len(text))
    key_ends = marks[np.minimum(key_marks, last_marks)]
    keys = pieces(data, offsets[:-1], key_ends)
    has_value = key_marks < last_marks
    if separator == form.separator and has_value.all():
        return keys, cut(data, offsets)
    return keys, joined([keys, pieces(data, key_ends + has_value, offsets[1:])], separator)


def from_pairs(pairs: list[Pair], separator: bytes) -> tuple[Strings, Strings]:
    keys, values = (pa.array([pair[side] for pair in pairs], BINARY) for side in (0, 1))
    return keys, joined([keys, separator, values, b"\n"])


def sort(keys: Strings, lines: Strings, rules: KeyRules, separator: bytes) -> Iterator[tuple[int, Groups]]:
    """The records for each reducer that gets any. Only the distinct keys are hashed and compared."""
    encoded = keys.dictionary_encode()
    distinct = encoded.dictionary
    sortable = sort_keys(distinct, rules) if rules.sort_fields else distinct
    partitions = reducers(distinct, rules)
    order = pc.sort_indices(sortable).to_numpy()
    order = order[np.argsort(partitions[order], kind="stable")]
    ranks = np.empty(len(order), np.int64)
    ranks[order] = np.arange(len(order))

    # Rank and place share one number, which sorts fastest. The later record goes first, as in a small Hadoop job.
    last = len(lines) - 1
    places = (ranks << 32)[encoded.indices.to_numpy()]
    places |= np.arange(last, -1, -1)
    places.sort()
    data, offsets = laid_out(lines.take(last - (places & 0xFFFFFFFF)))
    places >>= 32

    # A key with many values takes several rows, so that no row is much larger than a block.
    starts_row = np.concatenate([[True], places[1:] != places[:-1], [True]])
    starts_row[np.searchsorted(offsets, np.arange(0, len(data), BLOCK_BYTES))] = True
    edges = np.flatnonzero(starts_row)
    row_keys = order[places[edges[:-1]]]
    columns = {"count": np.diff(edges), "lines": cut(data, offsets[edges]), "key": distinct.take(row_keys)}
    rows = pa.record_batch(columns | ({"order": sortable.take(row_keys)} if rules.sort_fields else {}))

    numbers, firsts = np.unique(partitions[row_keys], return_index=True)
    for number, (start, end) in zip(numbers.tolist(), pairwise([*firsts.tolist(), rows.num_rows]), strict=True):
        yield number, Groups(rows[start:end], separator)
