"""Counts every key that the mappers wrote, exactly and in bounded memory, and chooses the keys to follow."""

import json
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, groupby, islice, zip_longest
from pathlib import Path

from mrlab.engines.local.records import SpillFile
from mrlab.engines.local.trace import ReduceTrace, StepTrace
from mrlab.explaining.detail import Detail
from mrlab.explaining.excerpts import blocks, stored_records
from mrlab.explaining.scanning import on_all_cores, tally_type
from mrlab.explaining.scanning.plain import first_key
from mrlab.explaining.scanning.protocols import KeyIndex, Tally
from mrlab.model.result import FRAMEWORK
from mrlab.streaming_rules.keys import KeyRules

HEAVIEST = 10
# Larger tallies are dealt out into shares of this size, which are added up one at a time on each core.
_BYTES_IN_MEMORY = 48 << 20


@dataclass(frozen=True)
class KeyCounts:
    distinct: int
    # These are keys with their record counts. Where fields choose the reducer, the keys that share those fields count
    # together, under the one that sorts first.
    heaviest: list[tuple[bytes, int]]
    # This maps each name given with --key to the key that it stands for.
    asked: dict[str, bytes]


@dataclass(frozen=True)
class _Totals:
    """Tallies on disk, of which no two have the same key."""

    shares: list[SpillFile[Tally]]
    kind: type[Tally]
    folder: Path

    @classmethod
    def add_up(cls, partial: Iterable[Iterable[Tally]], kind: type[Tally], folder: Path) -> "_Totals":
        """The streams of partial tallies are read side by side. A key may be in any number of them."""
        files = on_all_cores(lambda tallies: SpillFile.write(folder, tallies), partial)
        count = 1 + sum(file.path.stat().st_size for file in files) // _BYTES_IN_MEMORY

        def dealt_out(file: SpillFile[Tally]) -> SpillFile[Tally]:
            return SpillFile.write(folder, (share for tally in file for share in tally.split(count)))

        def total(share: int) -> SpillFile[Tally]:
            parts = (SpillFile[Tally](file.path, file.offsets[share::count]) for file in files)
            return SpillFile.write(folder, [kind.summed(chain.from_iterable(parts))])

        if count > 1:
            files = on_all_cores(dealt_out, files)
        return cls(on_all_cores(total, range(count)), kind, folder)

    def __iter__(self) -> Iterator[Tally]:
        return chain.from_iterable(self.shares)

    def heaviest(self) -> list[tuple[bytes, int]]:
        return _heaviest(item for tally in self for item in tally.heaviest(HEAVIEST))


def count_keys(trace: StepTrace, names: Sequence[str]) -> KeyCounts:
    rules = trace.keys
    has_combiner = trace.workspace.plan.combiner is not None
    if trace.reduces and not (has_combiner or rules.sort_fields or rules.partition_fields):
        return _count_groups(trace, names)
    files = [task.output for task in trace.maps]
    kind = tally_type(sum(file.stat().st_size for file in files))
    partial = [(kind.of_lines(block, rules.map_output) for block in blocks([file])) for file in files]
    totals = _Totals.add_up(partial, kind, trace.workspace.folder)
    return KeyCounts(
        distinct=sum(map(len, totals)),
        heaviest=_heaviest_by_fields(totals, rules) if rules.partition_fields else totals.heaviest(),
        asked=_look_up(totals, names, rules),
    )


def _count_groups(trace: StepTrace, names: Sequence[str]) -> KeyCounts:
    """Takes the counts from the reducers' input, in a step where each key is one group there, with all its records."""

    def candidates(task: ReduceTrace) -> Iterable[tuple[bytes, int]]:
        counts: Counter[bytes] = Counter()
        for index in stored_records([task.input]):
            heavy = dict(index.tally().heaviest(HEAVIEST))
            # The groups at either end may go on in the next index.
            for key, positions in index.find({index.group_key(0), index.group_key(index.group_count - 1)}):
                heavy.pop(key, None)
                counts[key] += len(positions)
            counts.update(heavy)
        return counts.items()

    tallies = (index.tally() for index in stored_records(task.input for task in trace.reduces))
    return KeyCounts(
        distinct=sum(task.counters.get(FRAMEWORK, {}).get("Reduce input groups", 0) for task in trace.reduces),
        heaviest=_heaviest(chain.from_iterable(on_all_cores(candidates, trace.reduces))),
        asked=_look_up(tallies, names, trace.keys),
    )


def choose_keys(key_counts: KeyCounts, lanes: Iterable[Iterable[KeyIndex]], detail: Detail) -> dict[bytes, int]:
    """Returns the keys that were asked for, the heaviest, and then each lane's first keys in turn."""

    def first_keys(lane: Iterable[KeyIndex]) -> list[bytes]:
        keys = (index.group_key(group) for index in lane for group in range(index.group_count))
        return [key for key, _ in islice(groupby(keys), detail.head)]

    in_turn = (key for key in chain.from_iterable(zip_longest(*map(first_keys, lanes))) if key is not None)
    keys = dict.fromkeys(chain(key_counts.asked.values(), (key for key, _ in key_counts.heaviest), in_turn))
    return {key: number for number, key in enumerate(islice(keys, detail.keys))}


def _heaviest(candidates: Iterable[tuple[bytes, int]]) -> list[tuple[bytes, int]]:
    return sorted(candidates, key=lambda item: (-item[1], item[0]))[:HEAVIEST]


def _heaviest_by_fields(totals: _Totals, rules: KeyRules) -> list[tuple[bytes, int]]:
    partial = [(tally.by_partition_fields(rules) for tally in share) for share in totals.shares]
    heaviest = dict(_Totals.add_up(partial, totals.kind, totals.folder).heaviest())

    def first_keys(share: Iterable[Tally]) -> list[bytes | None]:
        return [part.first(rules) for tally in share for part in tally.with_labels(list(heaviest), rules)]

    firsts = (_first(keys, rules) for keys in zip(*on_all_cores(first_keys, totals.shares), strict=True))
    return [(key, records) for key, records in zip(firsts, heaviest.values(), strict=True) if key is not None]


def _look_up(tallies: Iterable[Tally], names: Sequence[str], rules: KeyRules) -> dict[str, bytes]:
    """Returns the key with each name, or else the first key that starts with those fields."""
    separator = rules.map_output.separator
    spellings = {name: _spellings(name, separator) for name in names}
    # By spelling, these are the keys that start with it: the first of each tally.
    longer: dict[bytes, list[bytes | None]] = {spelling: [] for each in spellings.values() for spelling in each}
    exact = set()
    for tally in tallies if names else ():
        for spelling, keys in longer.items():
            if spelling in tally:
                exact.add(spelling)
            keys.append(tally.starting_with(spelling + separator).first(rules))
    found = {}
    for name, each in spellings.items():
        matches = [*(key for key in each if key in exact), *filter(None, (_first(longer[key], rules) for key in each))]
        if matches:
            found[name] = matches[0]
    return found


def _spellings(name: str, separator: bytes) -> list[bytes]:
    """A name may have `\\t` or a space for each separator, and may lack the JSON in which mrjob writes a string."""
    typed = os.fsencode(name)
    return [typed, typed.replace(b"\\t", b"\t"), json.dumps(name).encode(), separator.join(typed.split())]


def _first(keys: Iterable[bytes | None], rules: KeyRules) -> bytes | None:
    return first_key((key for key in keys if key is not None), rules)
