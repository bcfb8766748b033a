"""A trial runs a job twice, with one thing changed in one step."""

import re
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

from mrlab.model.errors import UsageError


class Topic(StrEnum):
    """In the order of the report."""

    CRASH = "crash"
    SPLITS = "splits"
    REDUCERS = "reducers"
    VALUE_ORDER = "value-order"
    COMBINER = "combiner"
    IDLE_REDUCER = "idle-reducer"
    EMPTY_SPLIT = "empty-split"
    RERUN = "rerun"
    LAST_GROUP = "last-group"
    DEFAULTS = "defaults"
    KEYS = "keys"
    EXPECTED = "expected"


@dataclass(frozen=True, kw_only=True)
class Setup:
    """How one step is run. The defaults are the pipe test: `mapper | sort | reducer`, with a mapper for each file."""

    # The numbers of the lines that begin a new split.
    cuts: tuple[int, ...] = ()
    empty_split: bool = False
    # Of a step that leaves the number open. 0 is what the job asks for.
    reducers: int = 1
    # The reducers get no records.
    starved: bool = False
    order: str = "ascending"
    # How often it runs, or "partly".
    combiner: str = "0"
    # With any but 0, each task has a seed of its own for Python's hash().
    hash_seed: int = 0
    # Nothing but a count, so that the same run is done again.
    reruns: int = 0
    # In place of the above but `reducers`, the step runs as `mrlab run` would run it.
    defaults: bool = False
    # The reducer gets one group, and then that group with another after it.
    last_group: bool = False


DEFAULTS = Setup(defaults=True, reducers=0)

# For each field of a Setup: its topic, and the values that --replay takes.
_SETTINGS = {
    "cuts": (Topic.SPLITS, r"\d{1,15}(\+\d{1,15})*"),
    "empty_split": (Topic.EMPTY_SPLIT, ""),
    "reducers": (Topic.REDUCERS, r"[1-9]\d{0,3}"),
    "starved": (Topic.IDLE_REDUCER, ""),
    "order": (Topic.VALUE_ORDER, r"ascending|descending|interleaved|default|shuffled\d{1,3}"),
    "combiner": (Topic.COMBINER, r"\d|partly"),
    "hash_seed": (Topic.RERUN, r"\d{1,4}"),
    "reruns": (Topic.RERUN, r"[1-9]\d?"),
    "defaults": (Topic.DEFAULTS, ""),
    "last_group": (Topic.LAST_GROUP, ""),
}


@dataclass(frozen=True)
class Trial:
    # From 1, or 0 for all steps.
    step: int
    # Fields of a Setup. The last is what the two runs differ in, and the others hold for both.
    settings: tuple[tuple[str, Any], ...]

    @classmethod
    def of(cls, step: int, **settings: Any) -> "Trial":
        return cls(step, tuple((name, value) for name, value in settings.items() if value != ()))

    @classmethod
    def parse(cls, text: str, steps: int) -> "Trial":
        """Reads what `str` wrote."""
        step, settings = 0, dict[str, Any]()
        for item in text.split(","):
            name, _, value = item.replace("-", "_").partition("=")
            if name == "step" and value in map(str, range(1, steps + 1)):
                step = int(value)
            elif name in _SETTINGS and re.fullmatch(_SETTINGS[name][1], value, re.ASCII):
                usual = getattr(Setup(), name)
                settings[name] = tuple(map(int, value.split("+"))) if name == "cuts" else type(usual)(value or True)
            else:
                raise UsageError(f"--replay cannot use {item!r} on this job.", "Copy the command from a finding.")
        if not settings or (not step and list(settings) != ["defaults"]):
            raise UsageError(f"--replay needs a step and a change, as in step=1,reducers=2, not {text!r}.")
        return cls.of(step, **settings)

    def __str__(self) -> str:
        items = [f"step={self.step}"] if self.step else []
        for name, value in self.settings:
            text = "+".join(map(str, value)) if name == "cuts" else value
            items.append(name.replace("_", "-") + ("" if value is True else f"={text}"))
        return ",".join(items)

    @property
    def changed(self) -> str:
        return self.settings[-1][0]

    @property
    def topic(self) -> Topic:
        return _SETTINGS[self.changed][0]

    @property
    def background(self) -> set[Topic]:
        return {_SETTINGS[name][0] for name, _ in self.settings[:-1]}

    def get(self, name: str) -> Any:
        return dict(self.settings).get(name, getattr(Setup(), name))

    def but(self, **settings: Any) -> "Trial":
        return Trial.of(self.step, **{**dict(self.settings), **settings})

    def varied(self, base: Setup) -> Setup:
        return DEFAULTS if self.changed == "defaults" else replace(base, **dict(self.settings))

    def control(self, base: Setup) -> Setup:
        return replace(base, **{**dict(self.settings), self.changed: getattr(Setup(), self.changed)})
