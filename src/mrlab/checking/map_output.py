"""Examines what the mappers wrote: its keys, its separators and its groups."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cmp_to_key
from itertools import takewhile

from mrlab.checking.runner import TrialRunner
from mrlab.checking.step_run import StepRun
from mrlab.model.job import REDUCES
from mrlab.streaming_rules.keys import KeyRules
from mrlab.streaming_rules.lines import Pair


def in_key_order(records: Iterable[Pair], keys: KeyRules) -> list[Pair]:
    place = cmp_to_key(keys.comparator())
    return sorted(sorted(records), key=lambda record: place(record[0])) if keys.sort_fields else sorted(records)


def shared_start(one: bytes, other: bytes) -> int:
    """Returns the length of the common prefix."""
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))))


def without_separator(run: StepRun) -> list[bytes]:
    separator = run.keys.map_output.separator
    return [line for line in b"".join(run.mapped).splitlines() if separator not in line]


def lacks_sort_field(run: StepRun) -> bool:
    keys = {key for key, _ in run.records}
    separator = run.keys.field_separator
    return bool(keys) and any(all(field.text(key, separator) is None for key in keys) for field in run.keys.sort_fields)


def first_fields(lines: Iterable[bytes], separator: bytes) -> set[bytes]:
    return {line.partition(separator)[0] for line in lines}


def repeated_keys(run: StepRun) -> int:
    """Counts the rows of the result whose first field another row has too."""
    return len(run.rows) - len(first_fields(run.rows, b"\t"))


@dataclass(frozen=True)
class Group:
    """The mappers' lines whose keys have the same first field."""

    name: bytes
    lines: tuple[bytes, ...]

    @property
    def contents(self) -> tuple[bytes, ...]:
        return self.renamed(b"").lines

    def doubled(self) -> "Group":
        return Group(self.name, self.lines * 2)

    def renamed(self, name: bytes) -> "Group":
        return Group(name, tuple(name + line.removeprefix(self.name) for line in self.lines))

    def is_named_in(self, rows: Sequence[bytes]) -> bool:
        pattern = re.compile(rb"(?<![\w.])%s(?![\w.])" % re.escape(self.name.strip(b'" ')))
        return any(map(pattern.search, rows))


def groups_of(run: StepRun, reducer: int | None = None) -> list[Group]:
    """Returns the groups of one reducer, or those of all, in the order in which a reducer gets them."""
    records = (each for each in run.records if reducer is None or run.keys.route(each[0]).reducer == reducer)
    separator = run.keys.map_output.separator
    by_name: dict[bytes, list[bytes]] = {}
    for key, value in in_key_order(records, run.keys):
        name = key.partition(separator)[0].partition(run.keys.field_separator)[0]
        by_name.setdefault(name, []).append(key + (separator + value if value else b"") + b"\n")
    return [Group(name, tuple(lines)) for name, lines in by_name.items()]


def reduce_groups(runner: TrialRunner, run: StepRun, *groups: Group) -> StepRun:
    """Runs a single reducer on these groups alone."""
    mapped = b"".join(line for group in groups for line in group.lines)
    step = replace(run.step, properties={**run.step.properties, REDUCES: "1"})
    return runner.reduce(replace(run, step=step, conditions=replace(run.conditions, reducers=1), mapped=(mapped,)))


def rows_for(runner: TrialRunner, run: StepRun, *groups: Group) -> Counter[bytes] | None:
    """Returns the rows that a single reducer writes for these groups, or None if it crashes."""
    reduced = reduce_groups(runner, run, *groups)
    return None if reduced.crash else Counter(reduced.rows)


def made_up_after(group: Group, keys: KeyRules) -> Iterator[Group]:
    """Yields copies of the group whose names sort later. One character differs, so the reducer can still read them."""
    compare, key = keys.comparator(), keys.map_output.split(group.lines[-1][:-1])[0]
    places = [match.start() for match in re.finditer(rb"[0-9A-Za-z]", group.name)][::-1]
    names = [
        group.name[:at] + letter + group.name[at + 1 :]
        for at in places
        for shift in (1, 2, -1, -2)
        if (letter := bytes([group.name[at] + shift])).isalnum()
    ]
    for name in [*names, group.name + b"1", group.name + b"2"]:
        if compare(key, name + key.removeprefix(group.name)) < 0:
            yield group.renamed(name)
