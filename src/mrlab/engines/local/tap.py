"""A record of everything that passed through a step, for the tools that draw and check a job."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from mrlab.engines.local.keys import KeyRules
from mrlab.engines.local.lines import LineFormat
from mrlab.engines.local.records import Records
from mrlab.engines.local.splits import Split
from mrlab.model.job import StreamingStep
from mrlab.model.result import Counters


@dataclass(frozen=True, kw_only=True)
class CombinerTrace:
    """One start of the combiner."""

    # The reducer that these records are for.
    partition: int
    input: Records
    output: Records


@dataclass(kw_only=True)
class TaskTrace:
    number: int
    # Seconds since the step began.
    started: float = 0.0
    ended: float = 0.0
    # The lines that the mapper or reducer wrote, each ending in LF. What an idle reducer writes is here, and is
    # missing from its part file.
    output: Path
    # Where the task wrote a part file.
    part: Path | None = None
    combiners: list[CombinerTrace] = field(default_factory=list)
    counters: Counters = field(default_factory=dict)


@dataclass(kw_only=True)
class MapTrace(TaskTrace):
    split: Split
    # The lines that the mapper was fed.
    input: Path
    # By reducer, for the reducers that get anything: the sorted output, and what is left of it after the combiner.
    partitions: Mapping[int, Records] = field(default_factory=dict)
    sent: Mapping[int, Records] = field(default_factory=dict)


@dataclass(kw_only=True)
class ReduceTrace(TaskTrace):
    input: Records


@dataclass(kw_only=True)
class StepTrace:
    # From 1.
    number: int
    step: StreamingStep
    # `keys.map_output.split(line)` cuts a mapper's line, `keys.route(key)` says why a key goes to its reducer, and
    # `keys.sorted_by(key)` gives the fields that place it.
    keys: KeyRules
    # A combiner or reducer reads key, `reduce_input`, value; `reduce_output.split(line)` cuts what it writes.
    reduce_input: bytes
    reduce_output: LineFormat
    # By task number. If the step failed, these are the tasks that had finished.
    maps: list[MapTrace] = field(default_factory=list)
    reduces: list[ReduceTrace] = field(default_factory=list)


class Tap:
    """Give one to `LocalEngine`, run the job, and read `steps` before the engine is closed, which removes the files."""

    def __init__(self) -> None:
        self.steps: list[StepTrace] = []

    def step_ended(self, trace: StepTrace) -> None:
        """Called in the thread that called `run`, whether the step succeeded or failed."""
        self.steps.append(trace)
