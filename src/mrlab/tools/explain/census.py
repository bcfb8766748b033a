"""Counts every key that the mappers wrote, exactly and in bounded memory, and chooses the keys to follow."""

import json
import os
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, groupby, islice, zip_longest
from operator import itemgetter

from mrlab.engines.local import KeyRules, Pair, StepTrace
from mrlab.tools.explain.boxes import blocks, keys_of
from mrlab.tools.explain.detail import Detail

HEAVIEST = 10
# The counts move to disk after this many distinct keys, or this much text.
_KEYS_IN_MEMORY = 200_000
_BYTES_IN_MEMORY = 32 << 20


@dataclass(frozen=True)
class Census:
    distinct: int
    # Keys and their records. Where fields choose the reducer: each family's heaviest key, and the family's records.
    heaviest: list[tuple[bytes, int]]
    # From each name given with --key to the key that it stands for.
    asked: dict[str, bytes]


def take_census(trace: StepTrace, names: Sequence[str]) -> Census:
    rules = trace.keys
    # With no name, SQLite uses a temporary file once its cache is full.
    with closing(sqlite3.connect("")) as database:
        database.execute("CREATE TABLE partial (key BLOB, records INTEGER)")
        for counts in _partial_counts(trace):
            database.executemany("INSERT INTO partial VALUES (?, ?)", counts.items())
        database.execute("CREATE TABLE total AS SELECT key, sum(records) AS records FROM partial GROUP BY key")
        query = "SELECT key, records FROM total ORDER BY records DESC, key LIMIT ?"
        if rules.partition_fields:
            database.create_function("family", 1, lambda key: _family(rules, key))
            # Beside max(), SQLite takes a bare column from the row that has the maximum.
            families = "SELECT key, max(records), sum(records) AS sum FROM total GROUP BY family(key)"
            query = f"SELECT key, sum FROM ({families}) ORDER BY sum DESC, key LIMIT ?"
        return Census(
            distinct=database.execute("SELECT count(*) FROM total").fetchone()[0],
            heaviest=database.execute(query, [HEAVIEST]).fetchall(),
            asked={name: key for name in names if (key := _look_up(database, name, rules)) is not None},
        )


def choose_keys(census: Census, lanes: Iterable[Iterable[list[Pair]]], detail: Detail) -> dict[bytes, int]:
    """The keys that were asked for, the heaviest, and then each lane's first keys in turn."""
    heads = [list(islice((key for key, _ in groupby(keys_of(lane))), detail.head)) for lane in lanes]
    in_turn = (key for key in chain.from_iterable(zip_longest(*heads)) if key is not None)
    keys = dict.fromkeys(chain(census.asked.values(), (key for key, _ in census.heaviest), in_turn))
    return {key: number for number, key in enumerate(islice(keys, detail.keys))}


def _partial_counts(trace: StepTrace) -> Iterator[Counter[bytes]]:
    counts: Counter[bytes] = Counter()
    read = 0
    for block in blocks(task.output for task in trace.maps):
        counts.update(map(itemgetter(0), trace.keys.map_output.pairs(block)))
        read += len(block)
        if len(counts) > _KEYS_IN_MEMORY or read > _BYTES_IN_MEMORY:
            yield counts
            counts, read = Counter(), 0
    yield counts


def _family(rules: KeyRules, key: bytes) -> bytes:
    return b"".join(field.text(key, rules.field_separator) or b"" for field in rules.partition_fields)


def _look_up(database: sqlite3.Connection, name: str, rules: KeyRules) -> bytes | None:
    """The key itself, the key as mrjob writes it, or else the heaviest key that starts with these fields."""
    key = os.fsencode(name).replace(b"\\t", b"\t")
    start = key + rules.map_output.separator
    found = database.execute(
        "SELECT key FROM total WHERE key IN (:given, :key, :json) OR substr(key, 1, length(:start)) = :start "
        "ORDER BY key = :given DESC, key = :key DESC, records DESC, key LIMIT 1",
        {"given": os.fsencode(name), "key": key, "json": json.dumps(name).encode(), "start": start},
    ).fetchone()
    return None if found is None else bytes(found[0])
