"""What the page is told about a run. It travels as JSON, and the scripts in assets/ draw it.

A key is known by its position in `StepStory.keys`, and a task by its position in `mappers` or `reducers`: its lane.
"""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

# How a line that a script read or wrote was tied to a key: it starts with the key, it holds the key's text, or it
# stands at the record's position in a task that writes one line for each that it reads.
Link = Literal["key", "text", "position"]


class Row(NamedTuple):
    # From 0, among all the records of its box.
    place: int
    # A whole line, or the value of a record.
    text: str
    keys: list[int]


@dataclass
class Box:
    """The records of one task at one stage."""

    count: int = 0
    rows: list[Row] = field(default_factory=list)
    # For records: how many of them each key has.
    tally: dict[int, int] = field(default_factory=dict)
    # For lines.
    links: dict[int, Link] = field(default_factory=dict)


@dataclass(kw_only=True)
class Lane:
    # None where the lane holds several tasks.
    number: int | None
    tasks: int
    started: float
    ended: float
    input: Box
    output: Box
    part: Box | None
    part_name: str


@dataclass(kw_only=True)
class MapLane(Lane):
    file: str
    # None where something other than a line's end cuts the records.
    first_line: int | None
    # By the reducer's lane.
    sent: dict[int, Box]


@dataclass(kw_only=True)
class ReduceLane(Lane):
    groups: int
    # What it would have received with no combiner.
    uncombined: int


@dataclass(frozen=True)
class Neighbour:
    """The key next to another in a reducer's input, and what decides their order."""

    text: str
    # The position in `StepStory.sort` of the first rule that tells the two apart, or None if they tie.
    rule: int | None
    # What the rule compares in the followed key and in this one. None is a field that the key lacks.
    own: str | None = None
    other: str | None = None
    # For a rule on text: the first character that differs in each, or "" at the end, and the bytes of the two in hex.
    characters: tuple[str, str] | None = None
    codes: tuple[str, str] | None = None


@dataclass(frozen=True)
class Standing:
    """Where a key first comes in its reducer's input."""

    group: int  # from 1
    groups: int
    reducer: int
    before: Neighbour | None
    after: Neighbour | None


@dataclass(kw_only=True)
class Key:
    text: str
    # What is looked for in lines.
    pieces: list[str]
    hashed: str
    hash: int
    reducer: int
    standing: Standing | None


@dataclass(frozen=True)
class Heavy:
    """A key with many records, or the heaviest key of a family: the keys that share their partition fields."""

    key: int
    records: int


@dataclass(frozen=True)
class Rule:
    """One -k option."""

    option: str
    fields: str
    numeric: bool
    reverse: bool


@dataclass(kw_only=True)
class StepStory:
    # By role: what to call the program, and its whole command.
    programs: dict[str, tuple[str, str]]
    side_output: str | None
    fixed_reducers: bool
    key_fields: int
    # Between key and value: as a mapper writes it, and as a combiner or a reducer reads it.
    map_separator: str
    reduce_separator: str
    partitioner: str
    partition: list[Rule]
    sort: list[Rule]
    mappers: list[MapLane]
    reducers: list[ReduceLane]
    keys: list[Key]
    distinct_keys: int
    heaviest: list[Heavy]
    # The keys that --key named.
    asked: list[int]
    sampled: bool
    # In each box, the search for a key's lines stops at this many.
    per_key: int
    ignore_case: bool
    counters: list[tuple[str, str, str]]
    counters_left_out: int
    logs: list[tuple[str, str]]
    logs_left_out: int
