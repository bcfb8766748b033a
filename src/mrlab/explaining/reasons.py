"""Works out why each chosen key goes to its reducer, and why it sorts where it does."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import zip_longest

from mrlab.engines.local.trace import ReduceTrace, StepTrace
from mrlab.explaining.detail import Detail, decode
from mrlab.explaining.excerpts import numbered_groups, stored_records
from mrlab.explaining.page_data import Key, Neighbour, Rule, SortPosition
from mrlab.model.result import FRAMEWORK
from mrlab.streaming_rules.keys import KeyField, KeyRules


def describe_keys(trace: StepTrace, chosen: Mapping[bytes, int], detail: Detail) -> list[Key]:
    positions = _sort_positions(trace, chosen, detail)
    routes = {key: trace.keys.route(key) for key in chosen}
    return [
        Key(
            text=detail.clip(key),
            hashed=detail.clip(route.hashed),
            hash=route.hash,
            reducer=route.reducer,
            position=positions.get(key),
        )
        for key, route in routes.items()
    ]


def describe_rules(fields: Iterable[KeyField]) -> list[Rule]:
    return [Rule(str(field), _in_words(field), field.numeric, field.reverse) for field in fields]


def _in_words(field: KeyField) -> str:
    if field.first_character > 1 or field.last_character:
        end = f"character {field.last_character} of" if field.last_character else "the end of"
        last = f"field {field.last}" if field.last else "the key"
        return f"character {field.first_character} of field {field.first} to {end} {last}"
    if not field.last:
        return "the whole key" if field.first == 1 else f"field {field.first} onwards"
    return f"field {field.first}" if field.first == field.last else f"fields {field.first} to {field.last}"


def _sort_positions(trace: StepTrace, chosen: Mapping[bytes, int], detail: Detail) -> dict[bytes, SortPosition]:
    found: dict[bytes, SortPosition] = {}
    for task in trace.reduces:
        groups = task.counters.get(FRAMEWORK, {}).get("Reduce input groups", 0)
        for group, before, key, after in _with_neighbours(task, chosen):
            if key not in found:
                earlier, later = (_neighbour(trace.keys, key, other, detail) for other in (before, after))
                found[key] = SortPosition(group + 1, groups, task.number, earlier, later)
    return found


def _with_neighbours(
    task: ReduceTrace, wanted: Collection[bytes]
) -> Iterator[tuple[int, bytes | None, bytes, bytes | None]]:
    """Yields the number of each group that has a wanted key, and the keys before it, of it and after it."""
    keys: dict[int, bytes] = {}
    for first, index in numbered_groups(stored_records([task.input])):
        # A neighbour may lie in the index before or after, so each index's first and last keys are kept too.
        near = {group + step for group in index.find_groups(wanted) for step in (-1, 0, 1)}
        for group in near | {0, index.group_count - 1}:
            if 0 <= group < index.group_count:
                keys[first + group] = index.group_key(group)
    for group in sorted(keys):
        if keys[group] in wanted:
            yield group, keys.get(group - 1), keys[group], keys.get(group + 1)


def _neighbour(rules: KeyRules, key: bytes, other: bytes | None, detail: Detail) -> Neighbour | None:
    if other is None:
        return None
    text = detail.clip(other)
    fields = zip(rules.sorted_by(key), rules.sorted_by(other), strict=True)
    for rule, ((field, own), (_, theirs)) in enumerate(fields):
        if rules.sort_fields and replace(rules, sort_fields=(field,)).comparator()(key, other) == 0:
            continue
        compared = (None if part is None else detail.clip(part) for part in (own, theirs))
        neighbour = Neighbour(text, rule, next(compared), next(compared))
        if field.numeric or own is None or theirs is None:
            return neighbour
        return with_first_difference(neighbour, own, theirs)
    return Neighbour(text, None)


def with_first_difference(neighbour: Neighbour, own: bytes, theirs: bytes) -> Neighbour:
    characters = zip_longest(decode(own), decode(theirs), fillvalue="")
    here, there = next((pair for pair in characters if pair[0] != pair[1]), ("", ""))
    return replace(neighbour, characters=(here, there), codes=(_hex(here), _hex(there)))


def _hex(character: str) -> str:
    return character.encode(errors="surrogateescape").hex(" ").upper()
