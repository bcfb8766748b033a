"""The records that passed through one Hadoop job of a Java driver. hadoop/src/trials/FullTrace.java writes them."""

import msgspec

from mrlab.model.failure import Role


class Pair(msgspec.Struct, frozen=True):
    """A Writable is given by its toString(), or by its fields if it has none. NullWritable is None."""

    key: str | None = None
    value: str | None = None


class TracedRecord(Pair, frozen=True):
    """What a mapper, a combiner or a reducer wrote."""

    # This is the index of the input record or the group that it was working on. It is negative if there was none.
    call: int = -1
    # A record that enters the shuffle has its reducer.
    partition: int | None = None


class FileSplit(msgspec.Struct, frozen=True):
    path: str
    start: int
    length: int


class StageTrace(msgspec.Struct, frozen=True, kw_only=True):
    """One run of a mapper, a combiner or a reducer. The lists of numbers are indexes into `JobTrace.records`."""

    role: Role
    # This is the number of the map task or the reduce task.
    task: int
    # These are what a mapper read. A split that is no part of one file has no `split`.
    split: FileSplit | None = None
    inputs: list[Pair] = []
    # A combiner or a reducer gets one call of reduce() for each group. The records are in the order that it got them.
    groups: list[list[int]] = []
    written: list[int] = []


class JobTrace(msgspec.Struct, frozen=True):
    records: list[TracedRecord]
    # Stages are in the order in which they ran: each mapper, followed by its combiners, and then the reducers.
    stages: list[StageTrace]
