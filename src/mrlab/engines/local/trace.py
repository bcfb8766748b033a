"""A trace records everything that passed through a step, so that `mrlab explain` can draw it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from mrlab.engines.local.records import Records
from mrlab.engines.local.splits import Split
from mrlab.engines.local.workspace import Workspace
from mrlab.model.job import StreamingStep
from mrlab.model.result import Counters
from mrlab.streaming_rules.keys import KeyRules
from mrlab.streaming_rules.lines import LineFormat


@dataclass(frozen=True, kw_only=True)
class CombinerTrace:
    """One run of the combiner."""

    # This is the reducer that these records are for.
    partition: int
    input: Records
    output: Records


@dataclass(kw_only=True)
class TaskTrace:
    number: int
    # Times are in seconds since the step began.
    started: float = 0.0
    ended: float = 0.0
    # This is the lines that the mapper or reducer wrote, each ending in LF. What an idle reducer writes is here, and is
    # missing from its part file.
    output: Path
    # This is None if the task wrote no part file.
    part: Path | None = None
    counters: Counters = field(default_factory=dict)


@dataclass(kw_only=True)
class MapTrace(TaskTrace):
    split: Split
    # This is the lines that the mapper was fed.
    input: Path
    combiners: list[CombinerTrace] = field(default_factory=list)
    # For each reducer that gets any records, these hold the sorted output, and what the combiner left of it.
    partitions: Mapping[int, Records] = field(default_factory=dict)
    sent: Mapping[int, Records] = field(default_factory=dict)


@dataclass(kw_only=True)
class ReduceTrace(TaskTrace):
    input: Records


@dataclass(kw_only=True)
class StepTrace:
    step: StreamingStep
    workspace: Workspace
    # These rules cut a mapper's lines, choose each key's reducer and order the keys.
    keys: KeyRules
    # `reduce_input` stands between key and value for a combiner or a reducer. `reduce_output` cuts the lines that they
    # write.
    reduce_input: bytes
    reduce_output: LineFormat
    # Tasks are in order of their numbers. If the step failed, only those that had finished are here.
    maps: list[MapTrace] = field(default_factory=list)
    reduces: list[ReduceTrace] = field(default_factory=list)
