"""A sample of the records of one Hadoop job, with exact counts of them all. hadoop/src/trials/TraceSample.java is the
other half.

A key is known by its index in `JobSample.keys`. A Writable's text is its toString(), or its fields if it has none.
"""

from typing import Literal

import msgspec

# These say when a task wrote a key's records. `Finding` in explaining/page_data.py explains each.
Timing = Literal["observed", "setup", "cleanup", "untraced", "unread", "buffered"]


class Sampling(msgspec.Struct, frozen=True, kw_only=True):
    """Says how much of a job's trace the JVM is to send."""

    # It sends all of a job that has at most this many records at each stage.
    whole_records: int
    # Of any other it sends this many keys, `per_key` rows for each at every stage, and each stage's first `head` rows.
    keys: int
    per_key: int
    head: int
    # The keys with these names come first, and then this many of the heaviest.
    asked: list[str]
    heaviest: int


class Code(msgspec.Struct, frozen=True):
    """A method. It has a file and the line of its first statement if the user's jars define it."""

    class_name: str
    method: str
    file: str | None = None
    line: int | None = None


class Origin(msgspec.Struct, frozen=True):
    """A file in HDFS, as it was before any renaming. One that the driver itself wrote has only its name."""

    name: str
    # This is the number, from 1, of the driver's job that wrote it.
    job: int | None = None
    # This is its path in the request.
    given: str | None = None


class TracedRow(msgspec.Struct, frozen=True):
    position: int
    # This is a record's value, or the whole of what a mapper read, a reducer wrote or a file holds.
    text: bytes
    keys: list[int]
    note: str | None = None
    # A record that a reducer got has the index of its group.
    group: int | None = None


class Rows(msgspec.Struct, frozen=True):
    count: int
    rows: list[TracedRow]
    tally: dict[int, int]
    findings: dict[int, list[Timing]]


class WrittenFile(msgspec.Struct, frozen=True):
    # This is its path below the job's output folder.
    name: str
    # True if it holds what the task wrote through its context.
    is_main: bool
    # False if it is compressed or a SequenceFile.
    is_text: bool
    lines: Rows


class TracedTask(msgspec.Struct, frozen=True, kw_only=True):
    number: int
    # Times are in seconds since the job began.
    started: float
    ended: float
    printed: str
    # This is None if the job's own MapRunner never made a mapper.
    code: Code | None = None
    input: Rows
    # In a job's last stage, the lines of the other files follow what went through the context.
    output: Rows
    files: list[WrittenFile]


class TracedMapper(TracedTask, frozen=True, kw_only=True):
    origins: list[Origin]
    start: int
    input_format: str
    reads_lines: bool
    first_line: int | None = None
    # For each reducer that gets any records, this is what the combiner left of them.
    sent: dict[int, Rows]


class TracedReducer(TracedTask, frozen=True, kw_only=True):
    groups: int
    uncombined: int


class Adjacent(msgspec.Struct, frozen=True, kw_only=True):
    """The key next to another in a reducer's input."""

    text: bytes
    key: int | None = None
    # This is what the sort comparator returns for the other key and this one, or None if it throws.
    order: int | None = None
    same_group: bool


class TracedKey(msgspec.Struct, frozen=True, kw_only=True):
    """Serialized bytes on their way to one reducer. The same bytes may also go to `other_reducers`."""

    text: bytes
    reducer: int
    other_reducers: list[int]
    # This is its hashCode(), where HashPartitioner has asked for that.
    hash: int
    by_combiner: bool
    # These say where it first comes in its reducer's input. It has no position if it never does.
    position: int | None = None
    group: int
    # This is the group of the last of its records in a row there.
    last_group: int
    group_records: int
    before: Adjacent | None = None
    after: Adjacent | None = None


class JobSample(msgspec.Struct, frozen=True, kw_only=True):
    whole: bool
    # True for the mapreduce interface, and false for the older mapred one.
    new_api: bool
    # These are the "combiner", "partitioner", "hash", "sort" and "grouping", as far as the job has them.
    code: dict[str, Code]
    # The most important keys come first.
    keys: list[TracedKey]
    distinct_keys: int
    # These are keys with their record counts, or the first keys of groups with the groups' counts.
    heaviest: list[tuple[int, int]]
    heaviest_are_groups: bool
    asked: dict[str, int]
    maps: list[TracedMapper]
    reduces: list[TracedReducer]
