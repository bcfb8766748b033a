"""What the marker asks of a piece of work, and what it gets back.

The work never sees an expected result. These classes are plain data, so the work can run in a sandbox while the marker
stays outside.
"""

from collections.abc import Sequence
from typing import Literal, Protocol

import msgspec

from mrlab.engines.local.conditions import CombinerUse, ValueOrder
from mrlab.model.errors import MrlabError
from mrlab.model.failure import Failure

Language = Literal["streaming", "mrjob", "java"]
# This maps the name of each input file to its lines, which have no line ends.
InputFiles = dict[str, list[str]]


class WorkSetup(msgspec.Struct, frozen=True, kw_only=True):
    """All that the runner of a piece of work may know of the assignment."""

    # A step may take this long. Time spent waiting for a free core does not count.
    seconds: float
    # Every task gets these files, by name.
    files: dict[str, bytes] = {}


class Variation(msgspec.Struct, frozen=True, kw_only=True):
    """One way in which Hadoop may run each step of a job. The defaults are the nearest to a pipe."""

    # Each input file is cut into this many splits. With None, Hadoop's own rule decides.
    splits: int | None = 1
    empty_split: bool = False
    # This applies to the steps that leave their number of reducers open.
    reducers: int = 1
    # If true, it also applies to the steps that fix that number at one.
    overrules_reducers: bool = False
    # If true, each step with several reducers is also given one that gets no input. Only a crash of that one counts.
    idle_reducer: bool = False
    order: ValueOrder = ValueOrder.ASCENDING
    combiner: CombinerUse = CombinerUse.NEVER


class RunRequest(msgspec.Struct, frozen=True, kw_only=True):
    files: InputFiles
    variation: Variation
    measure: Literal["shuffle", "memory"] | None = None


class Observation(msgspec.Struct, frozen=True, kw_only=True):
    language: Language
    # These are the rows of each part file. There are none after a failure.
    parts: list[list[bytes]] = []
    failure: Failure | None = None
    # True if the failure is a limit on time, memory or output. Running it again would be slow.
    was_stopped: bool = False
    has_combiner: bool = False
    # This counts Hadoop jobs. Those of a loop count once.
    steps: int = 0
    most_reducers: int = 0
    # If it was measured, this is the number of records that reached a reducer, in all steps.
    shuffled: int | None = None
    # If it could be measured, this is the most memory that a reducer held. Only a difference between runs has meaning.
    held_bytes: int | None = None

    @property
    def rows(self) -> list[bytes]:
        return [row for part in self.parts for row in part]


class CannotRun(MrlabError):
    """The work is no job that can be started, or it went past a limit of the place where it ran."""


class Work(Protocol):
    def observe(self, requests: Sequence[RunRequest]) -> list[Observation]:
        """Runs the job once for each request. It may stop after the first run that fails. Raises `CannotRun`."""
