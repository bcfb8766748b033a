"""What a run that succeeded gives."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

# Group, then counter, as Hadoop's client prints them: counters["Map-Reduce Framework"]["Map input records"].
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
    """The end of what a task wrote to standard error, without `reporter:` lines."""

    task: str
    text: str


@dataclass(frozen=True, kw_only=True)
class StepReport:
    # With "Launched map tasks" and "Launched reduce tasks" under "Job Counters".
    counters: Counters
    # Only of the tasks that wrote something.
    logs: tuple[TaskLog, ...] = ()
    # YARN's application id, where YARN ran the step.
    application: str | None = None


@dataclass(frozen=True)
class Result:
    parts: tuple[Path, ...]
    steps: tuple[StepReport, ...]

    @property
    def counters(self) -> Counters:
        """The sum over all steps."""
        return add_counters(step.counters for step in self.steps)
