"""Finds a reducer that writes a group only when the next one begins, and so never writes its last.

A right reducer may have no row for its last group either: it filters, or writes totals alone. The wrong one gives
itself away when a group's row appears as soon as any other group follows, whatever that group holds.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from mrlab.engines.local import KeyRules
from mrlab.tools.check.bench import Bench, StepRun
from mrlab.tools.check.keys import in_key_order

_GROUPS_TRIED = 3


@dataclass(frozen=True)
class Group:
    """The mappers' lines whose keys have the same first field."""

    name: bytes
    lines: tuple[bytes, ...]

    def renamed(self, name: bytes) -> "Group":
        return Group(name, tuple(name + line.removeprefix(self.name) for line in self.lines))

    def is_named_in(self, rows: Sequence[bytes]) -> bool:
        pattern = re.compile(rb"(?<![\w.])%s(?![\w.])" % re.escape(self.name.strip(b'" ')))
        return any(map(pattern.search, rows))


def groups_of(run: StepRun) -> list[Group]:
    """In the order that one reducer gets them."""
    keys = run.keys
    by_name: dict[bytes, list[bytes]] = {}
    for key, value in in_key_order(run.records, keys):
        by_name.setdefault(_name(key, keys), []).append(_line(key, value, keys))
    return [Group(name, tuple(lines)) for name, lines in by_name.items()]


def reduce_groups(bench: Bench, run: StepRun, *groups: Group, **changes: str | None) -> StepRun:
    """What one reducer makes of these groups alone."""
    mapped = b"".join(line for group in groups for line in group.lines)
    return bench.reduce(replace(run, mapped=(mapped,), keys=replace(run.keys, reducers=1)), **changes)


def late_group(bench: Bench, run: StepRun, **changes: str | None) -> tuple[StepRun, StepRun] | None:
    """The reducer's runs on a group alone and with another after it, if only the second has the group's row."""

    def reduced(*groups: Group) -> StepRun:
        return reduce_groups(bench, run, *groups, **changes)

    groups = groups_of(run)
    for group in _likeliest(groups, run.rows):
        alone = reduced(group)
        if group.is_named_in(alone.rows):
            return None
        followers = [*groups[groups.index(group) + 1 :][-2:], *_made_up_after(groups[-1], run.keys)][:2]
        if alone.crash or len(followers) < 2:
            continue
        # Under another name and with other values, so that a row about the follower cannot be the same twice.
        follower, twin = followers[0], group.renamed(followers[1].name)
        followed = reduced(group, follower)
        late = Counter(followed.rows) - Counter(alone.rows)
        if late:
            late &= Counter(reduced(group, twin).rows)
        if late:
            late -= Counter(reduced(follower, twin).rows)
        if late and (group.is_named_in(list(late)) or Counter(alone.rows) <= Counter(followed.rows)):
            return alone, followed
        if alone.rows:
            return None
    return None


def ends_with_a_sentinel(bench: Bench, run: StepRun) -> bool:
    """Some mappers always write a key that sorts last, just so that the real last group is not."""
    *others, last = groups_of(run)
    idle = bench.map(replace(run, mapped=(), source=(replace(run.source[0], lines=(), numbers=()),)))
    return bool(others) and set(last.lines) == {line for group in groups_of(idle) for line in group.lines}


def _likeliest(groups: Sequence[Group], rows: Sequence[bytes]) -> list[Group]:
    """A group that a filter drops shows nothing, so those that the result names come first, and then the largest."""
    words = {word for row in rows for word in (*row.split(b"\t"), *row.split())}
    ranked = sorted(groups[:-1] or groups, key=lambda group: (group.name not in words, -len(group.lines)))
    return ranked[:_GROUPS_TRIED]


def _made_up_after(group: Group, keys: KeyRules) -> Iterator[Group]:
    """Copies under names that sort later and differ in one letter or digit, so that the reducer can read them."""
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


def _name(key: bytes, keys: KeyRules) -> bytes:
    return key.partition(keys.map_output.separator)[0].partition(keys.field_separator)[0]


def _line(key: bytes, value: bytes, keys: KeyRules) -> bytes:
    return key + (keys.map_output.separator + value if value else b"") + b"\n"
