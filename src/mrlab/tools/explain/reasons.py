"""Why each chosen key goes to its reducer, and why it sorts where it does."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import chain, groupby, zip_longest

from mrlab.engines.local import KeyField, KeyRules, StepTrace
from mrlab.model.result import FRAMEWORK
from mrlab.tools.explain.boxes import keys_of, stored_pairs
from mrlab.tools.explain.detail import Detail, decode
from mrlab.tools.explain.mentions import pieces
from mrlab.tools.explain.story import Key, Neighbour, Rule, Standing


def describe_keys(trace: StepTrace, chosen: Mapping[bytes, int], detail: Detail) -> list[Key]:
    standings = _standings(trace, chosen, detail)
    routes = {key: trace.keys.route(key) for key in chosen}
    return [
        Key(
            text=detail.clip(key),
            pieces=[piece[: detail.width] for piece in pieces(key)],
            hashed=detail.clip(route.hashed),
            hash=route.hash,
            reducer=route.reducer,
            standing=standings.get(key),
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


def _standings(trace: StepTrace, chosen: Mapping[bytes, int], detail: Detail) -> dict[bytes, Standing]:
    found: dict[bytes, Standing] = {}
    for task in trace.reduces:
        groups = task.counters.get(FRAMEWORK, {}).get("Reduce input groups", 0)
        before = key = None
        keys = (key for key, _ in groupby(keys_of(stored_pairs([task.input]))))
        for group, after in enumerate(chain(keys, [None])):
            if key is not None and key in chosen and key not in found:
                sides = (_neighbour(trace.keys, key, other, detail) for other in (before, after))
                found[key] = Standing(group, groups, task.number, *sides)
            before, key = key, after
    return found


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
        characters = zip_longest(decode(own), decode(theirs), fillvalue="")
        here, there = next((pair for pair in characters if pair[0] != pair[1]), ("", ""))
        return replace(neighbour, characters=(here, there), codes=(_hex(here), _hex(there)))
    return Neighbour(text, None)


def _hex(character: str) -> str:
    return character.encode(errors="surrogateescape").hex(" ").upper()
