"""The data that the page is given as JSON, and that the scripts in assets/ draw.

A key is known by its index in `StepData.keys`, and a task by its index in `mappers` or `reducers`, called its lane.
"""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

# These say how the lines that a script read or wrote were tied to a key, or why none were.
Finding = Literal[
    "copied",  # The command is built in, so its output follows its input.
    "alone",  # Rerun on one line or group alone, the script wrote the same as in the real run.
    "same key",  # Rerun on one line or group alone, it wrote the same key.
    "heading",  # Those reruns also had the split's first line.
    "needed",  # Rerun without one line or group, it no longer wrote the same.
    "constant",  # The mapper writes the key even with no input.
    "more",  # Lines that were not traced may give the key too.
    "nothing",  # Other groups account for all of the reducer's output.
    "unrepeatable",  # The script writes other keys when it runs again.
    "time",  # The time for reruns ran out.
    # A Java task is watched as it runs, and is never rerun.
    "observed",  # map() wrote the key in its call for a line, or reduce() was called with its group.
    "setup",  # The mapper wrote the key before its first line.
    "cleanup",  # The task wrote after its last line or group, which ties that to none of them.
    "untraced",  # It wrote from a thread or a loop of its own, or through a buffer.
    "unread",  # The reducer never asked for the key's group.
    "buffered",  # A file has lines that cannot be tied to the task's records.
]


class Row(NamedTuple):
    # This is the row's index among all the records or lines of its task.
    position: int
    # This is a whole line, or the value of a record.
    text: str
    keys: list[int]


@dataclass
class Excerpt:
    """The rows that the page has of one task's records or lines at one stage, and the number of them all."""

    count: int = 0
    rows: list[Row] = field(default_factory=list)
    # This is the number of records that each key has, or of lines that are tied to it.
    tally: dict[int, int] = field(default_factory=dict)
    findings: dict[int, list[Finding]] = field(default_factory=dict)
    # A Java job has these, by a row's position: a note such as "cleanup()", and a number that a group's rows share.
    notes: dict[int, str] = field(default_factory=dict)
    groups: dict[int, int] = field(default_factory=dict)


@dataclass(frozen=True)
class PartFile:
    name: str
    lines: int
    # These are false for a file that bypasses the task's context, and for a Java job's compressed or binary file.
    is_main: bool = True
    is_text: bool = True


@dataclass(kw_only=True)
class Lane:
    # A lane that holds several tasks has no number.
    number: int | None
    tasks: int
    started: float
    ended: float
    input: Excerpt
    output: Excerpt
    # This holds the lines of `files`, one file after another.
    part: Excerpt
    files: list[PartFile]


@dataclass(kw_only=True)
class MapLane(Lane):
    file: str
    # This is the index in `StepData.reads` of the file's source, or None if the lane's tasks have several.
    source: int | None
    # This is None if the records are not the lines of the user's file.
    first_line: int | None
    # The records are kept by the lane of their reducer.
    sent: dict[int, Excerpt]
    # This is the class of a Java mapper, since MultipleInputs gives each input its own.
    program: str | None = None


@dataclass(kw_only=True)
class ReduceLane(Lane):
    groups: int
    # This is what it would have received with no combiner.
    uncombined: int


@dataclass(frozen=True)
class Neighbour:
    """The key next to another in a reducer's input, and what decides their order."""

    text: str
    # The position in `StepData.sort` of the first rule that tells the two apart, or None if they tie.
    rule: int | None
    # These are the parts that the rule compares, in the followed key and in this one. None is a missing field.
    own: str | None = None
    other: str | None = None
    # For a rule on text, these are the first character that differs in each ("" at the end), and its bytes in hex.
    characters: tuple[str, str] | None = None
    codes: tuple[str, str] | None = None
    # A Java job has no rules. It has this key's index, and the comparator's answer for the followed key and this one.
    key: int | None = None
    order: int | None = None
    same_group: bool = False


@dataclass(frozen=True)
class SortPosition:
    """Where a key first comes in its reducer's input."""

    group: int  # Groups are numbered from 1.
    groups: int
    reducer: int
    before: Neighbour | None
    after: Neighbour | None
    # A Java group may have several keys. These are the index of this one's first record, and the size of its group.
    record: int = 0
    group_records: int = 0
    # A comparator that never returns 0 makes several groups of one key.
    own_groups: int = 1


@dataclass(kw_only=True)
class Key:
    text: str
    hashed: str
    hash: int
    reducer: int
    position: SortPosition | None
    # A Java partitioner may send equal keys to several reducers. The page then has one key for each.
    other_reducers: list[int] = field(default_factory=list)
    # True if only a Java combiner wrote it.
    by_combiner: bool = False


@dataclass(frozen=True)
class HeavyKey:
    """A heavy key, or the first of the keys that have the same partition fields, with all their records."""

    key: int
    records: int


@dataclass(frozen=True)
class Rule:
    """One -k option."""

    option: str
    fields: str
    numeric: bool
    reverse: bool


@dataclass(frozen=True)
class Source:
    """An input or an earlier result that a step reads."""

    label: str
    # This is the index of the tab that draws the earlier step, if there is one.
    tab: int | None


@dataclass(frozen=True)
class Loop:
    # These are the `until_zero` counter, if there is one, and its value after each round.
    counter: str | None
    values: list[str]
    converged: bool


@dataclass(frozen=True)
class Method:
    class_name: str
    name: str
    # This is the file and the line, where the user's class files have them.
    place: str | None
    is_hadoops: bool


@dataclass(kw_only=True)
class JavaJob:
    # This is the number of jobs that its driver ran.
    jobs: int
    new_api: bool
    # These are the methods of the "mapper", "combiner", "reducer", "partitioner", "hash", "sort" and "grouping".
    code: dict[str, list[Method]]
    key_class: str
    value_class: str
    # These are its InputFormats whose records are not lines.
    other_formats: list[str]
    heaviest_are_groups: bool
    # True if one of its files is in the result of the whole run.
    in_result: bool


@dataclass(kw_only=True)
class StepData:
    """One tab of the page: a step, one round of a step in a loop, or one of a Java driver's jobs."""

    number: int
    name: str | None
    # A step in a loop has its round, and the number of rounds that the loop ran.
    round: int | None
    rounds: int | None
    loop: Loop | None
    # A driver's jobs are numbered from 1.
    job: int | None
    java: JavaJob | None = None
    reads: list[Source]
    # These are the side outputs that the tasks can open, each with the step that wrote it.
    side_files: list[tuple[str, str]]
    # These name the steps that read this one's result.
    read_by: list[str]
    # For each role, this holds the program's short name and its whole command.
    programs: dict[str, tuple[str, str]] = field(default_factory=dict)
    side_output: str | None
    fixed_reducers: bool
    key_fields: int = 1
    # These stand between key and value, as a mapper writes them and as a combiner or a reducer reads them.
    map_separator: str = "\t"
    reduce_separator: str = "\t"
    # A Java job has "hashCode", "identity" for a key with none of its own, or "class" for any other partitioner.
    partitioner: str = ""
    partition: list[Rule] = field(default_factory=list)
    sort: list[Rule] = field(default_factory=list)
    mappers: list[MapLane]
    reducers: list[ReduceLane]
    keys: list[Key] = field(default_factory=list)
    distinct_keys: int = 0
    heaviest: list[HeavyKey] = field(default_factory=list)
    # These are the keys that --key named.
    asked: list[int] = field(default_factory=list)
    sampled: bool
    counters: list[tuple[str, str, str]]
    counters_left_out: int
    logs: list[tuple[str, str]]
    logs_left_out: int
