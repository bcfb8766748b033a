"""One run of one step in a trial: its conditions, what it read, and what it wrote."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property, cmp_to_key
from itertools import pairwise

from mrlab.checking.sample import Source, rows_of
from mrlab.engines.jvm.protocol import JobRun, Reply
from mrlab.engines.local.conditions import CombinerUse, Conditions, ValueOrder
from mrlab.engines.local.plan import Plan, make_plan
from mrlab.model.failure import Ending, Incident
from mrlab.model.job import JavaStep, Step, StreamingStep
from mrlab.model.result import Counters
from mrlab.streaming_rules.keys import KeyRules
from mrlab.streaming_rules.lines import Pair


class PipeRule(StrEnum):
    """A way in which `cat | mapper | sort | reducer` differs from Hadoop with one reducer."""

    # A line with no tab passes as it is.
    TABS = "tabs"
    # The scripts see the variables of the user's shell.
    VARIABLES = "variables"
    # As in most locales, `sort` puts Apple next to apple.
    CASE = "case"
    # CR, a byte-order mark and a missing last line end reach the script.
    BYTES = "bytes"
    # One mapper reads all of the files.
    CAT = "cat"
    # What a reducer with no input writes is kept.
    IDLE = "idle"


@dataclass(frozen=True, kw_only=True)
class TrialConditions(Conditions):
    # With any of these rules, the step runs as a pipe, and of the other conditions only `hash_seed` applies.
    pipe: tuple[PipeRule, ...] = ()
    # The rest is for Java steps, and `Variation` explains it. With a `job` other than 0, the conditions apply only to
    # the driver's jobs of that kind.
    job: int = 0
    # This has the roles that get copies, joined by +.
    copies: str = ""
    rewinds: bool = False
    one_jvm: bool = False
    together: bool = False


# This is the run of Hadoop that is nearest to a pipe: a mapper for each file, one reducer, and sorted values.
SIMPLEST = TrialConditions(cuts=(), reducers=1, order=ValueOrder.ASCENDING, combiner=CombinerUse.NEVER, hash_seed=0)
# These are the conditions of `mrlab run`.
HADOOP_DEFAULTS = TrialConditions(hash_seed=0)

# A step's number and its round identify one run of a step. Outside a loop the round is None.
StepKey = tuple[int, int | None]


@dataclass(frozen=True)
class Crash:
    step: int
    incident: Incident
    # True if the task that crashed had no input.
    idle: bool = False

    @property
    def hangs(self) -> bool:
        return self.incident.ending is Ending.TIMEOUT

    @property
    def report(self) -> str:
        """Gives Java's stack trace, or else the task's standard error."""
        return self.incident.detail if self.incident.ending is Ending.OTHER else self.incident.stderr

    @property
    def error_name(self) -> str:
        """Gives the name of the exception, which Java prints first and Python last."""
        lines = self.report.strip().split("\n")
        return re.split(r"[^\w.]", lines[0 if self.incident.ending is Ending.OTHER else -1])[0]

    def is_like(self, other: "Crash") -> bool:
        """True if the same script failed at the same lines, or else with the same last words."""
        if (self.step, self.incident.role) != (other.step, other.incident.role):
            return False
        lines = [re.findall(r", line \d+|\.java:\d+", crash.report) for crash in (self, other)]
        return lines[0] == lines[1] and (bool(lines[0]) or self.report == other.report)


@dataclass(frozen=True)
class StepRun:
    """One run of one step. Its conditions name cuts by the numbers that `source` gives its lines."""

    step: Step
    conditions: TrialConditions
    source: Source
    # This holds what each mapper wrote.
    mapped: tuple[bytes, ...] = ()
    parts: Source = ()
    counters: Counters = field(default_factory=dict)
    crash: Crash | None = None
    # If true, the step really runs, even if its result is in the cache.
    uncached: bool = False
    # A Java step's arguments may name inputs and earlier steps that are no part of its `source`.
    named_files: Source = ()
    # This is what the JVM saw of a Java step.
    java: Reply | None = None

    @property
    def streaming(self) -> StreamingStep:
        """Gives the step to the topics that take only streaming steps."""
        assert isinstance(self.step, StreamingStep)
        return self.step

    @property
    def hadoop_jobs(self) -> list[JobRun]:
        """Gives the jobs that a Java step's driver has submitted."""
        return self.java.jobs if self.java else []

    @property
    def hadoop_job(self) -> JobRun:
        """Gives the first of those that the conditions apply to, or the last if the driver never got that far."""
        chosen = (job for job in self.hadoop_jobs if self.conditions.job in (0, job.kind))
        return next(chosen, self.hadoop_jobs[-1])

    @property
    def is_java(self) -> bool:
        return isinstance(self.step, JavaStep)

    @property
    def key(self) -> StepKey:
        return self.step.number, self.step.round

    @property
    def is_later_round(self) -> bool:
        return (self.step.round or 1) > 1

    @property
    def reads_the_input(self) -> bool:
        return all(file.input is not None for file in self.source)

    @cached_property
    def plan(self) -> Plan:
        return make_plan(self.step, self.conditions)

    @property
    def keys(self) -> KeyRules:
        return self.plan.keys

    @cached_property
    def records(self) -> list[Pair]:
        return self.keys.map_output.pairs(b"".join(self.mapped))

    @cached_property
    def map_lines(self) -> Counter[bytes]:
        return Counter(b"".join(self.mapped).splitlines())

    @cached_property
    def has_ties(self) -> bool:
        """True if two different records sort as equal, so that they may come in either order."""
        if self.is_java:
            return any(job.has_ties for job in self.hadoop_jobs)
        records = set(self.records)
        keys, compare = {key for key, _ in records}, self.keys.comparator()
        if len(keys) < len(records) or not self.keys.sort_fields:
            return len(keys) < len(records)
        return any(compare(*pair) == 0 for pair in pairwise(sorted(keys, key=cmp_to_key(compare))))

    @cached_property
    def rows(self) -> list[bytes]:
        return rows_of(self.parts)

    def with_reducer(self, command: str | None) -> "StepRun":
        """With None, the part files will hold the records that each reducer is given."""
        return replace(self, step=replace(self.streaming, reducer=command), crash=None)
