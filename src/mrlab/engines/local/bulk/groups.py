"""Keeps sorted records as one row for each run of equal keys, so that sorting and merging handle a key once."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mrlab.engines.local.bulk.arrays import BINARY, LINE_FEED, Offsets, Strings, cut, joined, laid_out, pieces
from mrlab.engines.local.bulk.keys import reducers, sort_keys
from mrlab.engines.local.bulk.order import number_order, string_order
from mrlab.streaming_rules.keys import KeyRules
from mrlab.streaming_rules.lines import BLOCK_BYTES, LineFormat, Pair, join_pairs

_PROBE_BYTES = 2048


@dataclass(frozen=True)
class Groups:
    """A batch whose rows hold `key`, the group's `lines` end to end, and their `count`. It sorts by its last column."""

    rows: Any
    # This stands between key and value in the lines.
    separator: bytes

    def __reduce__(self) -> tuple[Any, ...]:
        # Pickling a slice directly would write the whole array that it is a slice of.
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
        """Yields the same rows, in batches that are small enough for a merge to hold many."""
        ends = laid_out(self.rows["lines"])[1][1:] + 32 * np.arange(self.rows.num_rows)
        for start, end in pairwise([*_block_starts(ends).tolist(), self.rows.num_rows]):
            yield Groups(self.rows[start:end], self.separator)


def _restore(schema: Any, serialized: Any, separator: bytes) -> Groups:
    return Groups(pa.ipc.read_record_batch(serialized, schema), separator)


def from_lines(text: bytes, form: LineFormat, separator: bytes) -> tuple[Strings, Strings]:
    """Returns the key of each of a mapper's lines, and the line with `separator` after the key."""
    if len(form.separator) > 1:
        parts = pc.split_pattern(pc.split_pattern(pa.array([text[:-1]], BINARY), b"\n").values, form.separator)
        between = pa.scalar(form.separator, BINARY)
        keys = pc.binary_join(pc.list_slice(parts, 0, min(form.key_fields, len(text))), between)
        values = pc.binary_join(pc.list_slice(parts, min(form.key_fields, len(text))), between)
        return keys, joined([keys, separator, values, b"\n"])
    data = np.frombuffer(text, np.uint8)
    marks = np.flatnonzero((data == LINE_FEED) | (data == form.separator[0]))
    last_marks = np.flatnonzero(data[marks] == LINE_FEED)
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
    """Yields the records for each reducer that gets any. Only the distinct keys are hashed and compared."""
    encoded = keys.dictionary_encode()
    ordered = _Keys(encoded.dictionary, rules)
    ranks = np.empty(len(ordered.order), np.uint32)
    ranks[ordered.order] = np.arange(len(ranks))
    # The later record goes first, as in a small Hadoop job.
    places = ranks.take(encoded.indices.to_numpy()[::-1])
    return ordered.runs(lines.take(len(lines) - 1 - number_order(places)), np.bincount(places), separator)


def sort_tallies(text: bytes, rules: KeyRules, separator: bytes) -> Iterator[tuple[int, Groups]] | None:
    """Does the same more quickly for lines that all have one value, as those of a job that counts do.

    A key's lines are then all alike, so one of them is parsed and sorted for all. Returns None for other lines.
    """
    form = rules.map_output
    probe = text[: text.rfind(b"\n", 0, _PROBE_BYTES) + 1]
    if len({value for _, value in form.pairs(probe)}) != 1:
        return None
    data = np.frombuffer(text, np.uint8)
    tallies = cut(data, np.append(0, np.flatnonzero(data == LINE_FEED) + 1)).value_counts()
    distinct = tallies.field("values")
    keys, lines = from_lines(laid_out(distinct)[0].tobytes(), form, separator)
    ending = distinct[0].as_py()[len(keys[0].as_py()) :]
    if not joined([keys, ending]).equals(distinct):
        return None
    ordered = _Keys(keys, rules)
    counts = tallies.field("counts").to_numpy()[ordered.order]
    return ordered.runs(lines.take(ordered.order.repeat(counts)), counts, separator)


class _Keys:
    """Distinct keys, and their `order`: by reducer, and then as the comparator sorts them."""

    def __init__(self, keys: Strings, rules: KeyRules) -> None:
        self._columns = {"key": keys} | ({"order": sort_keys(keys, rules)} if rules.sort_fields else {})
        self._reducers = reducers(keys, rules)
        order = string_order(self._columns.get("order", keys))
        self.order = order[number_order(self._reducers[order])]

    def runs(self, lines: Strings, counts: Offsets, separator: bytes) -> Iterator[tuple[int, Groups]]:
        """Takes all the lines in the keys' order, and how many each key has."""
        data, offsets = laid_out(lines)
        key_edges = np.append(0, counts.cumsum())

        # A key with many values takes several rows, so that no row is much larger than a block.
        cuts = _block_starts(offsets)
        cuts = cuts[key_edges[np.searchsorted(key_edges, cuts)] != cuts]
        at = np.searchsorted(key_edges, cuts)
        edges, row_keys = np.insert(key_edges, at, cuts), np.insert(self.order, at, self.order[at - 1])
        columns = {"count": np.diff(edges), "lines": cut(data, offsets[edges])}
        rows = pa.record_batch(columns | {name: column.take(row_keys) for name, column in self._columns.items()})

        numbers = self._reducers[row_keys]
        for start, end in pairwise([*_changes(numbers).tolist(), rows.num_rows]):
            yield int(numbers[start]), Groups(rows[start:end], separator)


def _changes(numbers: NDArray[Any]) -> Offsets:
    """Returns the positions at which each run of equal numbers starts."""
    return np.flatnonzero(np.append(True, numbers[1:] != numbers[:-1]))


def _block_starts(offsets: Offsets) -> Offsets:
    """Returns the positions at which the rising offsets first reach each multiple of a run's block."""
    # A merge holds several copies of a block from each run, so these blocks are half the usual size.
    found = np.searchsorted(offsets, np.arange(0, offsets[-1], BLOCK_BYTES // 2))
    return found[_changes(found)]
