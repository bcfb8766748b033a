"""Says what each criterion is called, which runs it makes, and what a learner who fails it is told."""

from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace

from mrlab.course.assignment import Criterion, Kind
from mrlab.course.observation import Variation
from mrlab.engines.local.conditions import CombinerUse, ValueOrder

_TITLES: dict[Kind, str] = {
    "values": "the right values",
    "order": "the right order",
    "splits": "right with several mappers",
    "reducers": "right with several reducers",
    "value-order": "right in any order of values",
    "combiner": "right however a combiner runs",
    "shuffle": "few records shuffled",
    "steps": "few steps",
    "memory": "little memory in a reducer",
}


class Circumstance(NamedTuple):
    """One thing that Hadoop may do. The texts say what was seen and why Hadoop does it, and never guess at the bug."""

    variation: Variation
    # This completes "The result is wrong" and "The job fails".
    when: str
    detail: str
    advice: str
    # It is only run to explain the failure of a later one, which does the same and more.
    only_explains: bool = False


def title_of(criterion: Criterion) -> str:
    return _TITLES[criterion.kind]


def _splits(base: Variation) -> list[Circumstance]:
    when = "with several mappers"
    advice = "A mapper sees only its own split. Whatever depends on all of the input belongs in a reducer."
    return [
        Circumstance(
            replace(base, splits=2), when, "Each input file was cut in two, a split for each mapper.", advice, True
        ),
        Circumstance(
            replace(base, splits=3), when, "Each input file was cut in three, a split for each mapper.", advice, True
        ),
        Circumstance(
            replace(base, splits=3, empty_split=True),
            "when a mapper gets no input",
            "A split can hold no whole line, and Hadoop starts a mapper for it all the same.",
            "Let the mapper write a total or a best-so-far only if it has read something.",
        ),
    ]


def _reducers(base: Variation) -> list[Circumstance]:
    when = "with several reducers"
    advice = (
        "A reducer sees only its own keys. Records that belong together need the same key or the same partition, and "
        "whatever depends on all keys needs a step that is set to one reducer."
    )
    fixed = " The job asks for one reducer, and this assignment needs more." if base.overrules_reducers else ""
    return [
        Circumstance(replace(base, reducers=2), when, f"The keys were shared out among 2 reducers.{fixed}", advice),
        Circumstance(replace(base, reducers=3), when, f"The keys were shared out among 3 reducers.{fixed}", advice),
        Circumstance(
            replace(base, reducers=2, idle_reducer=True),
            "when a reducer gets no input",
            "Hadoop starts every reducer, even one that no key was sent to.",
            "Write the last group only if there was one, and divide only by a count that is not 0.",
        ),
    ]


def _value_order(base: Variation) -> list[Circumstance]:
    orders = {
        ValueOrder.ASCENDING: "in ascending order",
        ValueOrder.DESCENDING: "in descending order",
        ValueOrder.INTERLEAVED: "with equal ones apart",
        ValueOrder.SHUFFLED_1: "shuffled",
    }
    return [
        Circumstance(
            replace(base, order=order),
            "when a key's values come in another order",
            f"Hadoop sorts by key alone, and leaves the order of the values open. Here they came {words}.",
            "Let the reducer take its values in any order, or make what must be sorted a part of the key.",
        )
        for order, words in orders.items()
    ]


def _combiner(base: Variation) -> list[Circumstance]:
    uses = {
        CombinerUse.NEVER: ("does not run", "not at all"),
        CombinerUse.ONCE: ("runs", "once on each mapper's records"),
        CombinerUse.TWICE: ("runs", "twice, the second time on its own output"),
        CombinerUse.PARTLY: ("runs", "on only some of a key's values"),
    }
    return [
        Circumstance(
            replace(base, combiner=use),
            f"when the combiner {verb}",
            f"Hadoop may run a combiner any number of times, on any part of the records. Here it ran {words}.",
            "A combiner must write records of the form that it reads, and lose nothing that the reducer needs.",
            only_explains=use is CombinerUse.ONCE,
        )
        for use, (verb, words) in uses.items()
    ]


# Each function takes a variation under which the work is right.
CIRCUMSTANCES: dict[Kind, Callable[[Variation], list[Circumstance]]] = {
    "splits": _splits,
    "reducers": _reducers,
    "value-order": _value_order,
    "combiner": _combiner,
}
