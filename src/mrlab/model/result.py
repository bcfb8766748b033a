"""The result of a successful run."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from mrlab.model.job import Loop

# Counters are kept by group and then by name: counters["Map-Reduce Framework"]["Map input records"].
Counters = Mapping[str, Mapping[str, int]]

FRAMEWORK = "Map-Reduce Framework"
HADOOP_GROUPS = frozenset(
    {
        FRAMEWORK,
        "File System Counters",
        "Job Counters",
        "Shuffle Errors",
        "File Input Format Counters",
        "File Output Format Counters",
    }
)


def add_counters(counters: Iterable[Counters]) -> Counters:
    total: dict[str, dict[str, int]] = {}
    for groups in counters:
        for group, values in groups.items():
            sums = total.setdefault(group, {})
            for name, value in values.items():
                sums[name] = sums.get(name, 0) + value
    return total


@dataclass(frozen=True)
class TaskLog:
    """The end of what a task wrote to standard error or System.out, without `reporter:` lines."""

    task: str
    text: str


@dataclass(frozen=True, kw_only=True)
class StepReport:
    # The executor fills in which step this was. A step in a loop has a report for each round.
    number: int = 1
    name: str | None = None
    round: int | None = None
    counters: Counters
    # A task that wrote nothing to standard error has no log.
    logs: tuple[TaskLog, ...] = ()
    # These are the lines that mrlab's hook wrote in the step's Python tasks, which the logs leave out.
    hook_output: str = field(default="", repr=False)
    # Where YARN ran the step, these are its application's id and the ResourceManager's address.
    application: str | None = None
    yarn_url: str | None = None


@dataclass(frozen=True)
class LoopReport:
    """Says how far a loop has come."""

    loop: Loop
    rounds: int
    # This is the value of the `until_zero` counter in each round, or None where no task reported it.
    counter: tuple[int | None, ...]

    @classmethod
    def of(cls, loop: Loop, reports: Iterable[StepReport]) -> Self:
        values: dict[int | None, int | None] = {}
        for report in (report for report in reports if loop.first <= report.number <= loop.last):
            values.setdefault(report.round, None)
            for group, counters in report.counters.items():
                for name, value in counters.items():
                    if f"{group}.{name}" == loop.until_zero:
                        values[report.round] = (values[report.round] or 0) + value
        return cls(loop, len(values), tuple(values.values()) if loop.until_zero else ())

    @property
    def converged(self) -> bool:
        """True if the loop has a counter, and that was 0 or absent in the latest round."""
        return bool(self.counter) and not self.counter[-1]


@dataclass(frozen=True)
class Result:
    parts: tuple[Path, ...]
    steps: tuple[StepReport, ...]
    loops: tuple[LoopReport, ...] = ()
    # This has a copy as text of each part that is a SequenceFile.
    copies_as_text: Mapping[Path, Path] = field(default_factory=dict)

    @property
    def texts(self) -> list[Path]:
        """Gives a file of text for each part. It may be compressed."""
        return [self.copies_as_text.get(part, part) for part in self.parts]

    @property
    def counters(self) -> Counters:
        """Adds up the counters of all steps."""
        return add_counters(step.counters for step in self.steps)
