"""Describes a failed run: an `Incident` is what the engine saw, and a `Failure` is its explanation."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Literal

from mrlab.model.errors import MrlabError
from mrlab.model.job import Step
from mrlab.model.result import TaskLog

Role = Literal["mapper", "combiner", "reducer"]


@dataclass(frozen=True, order=True)
class Task:
    """Tasks are numbered as in Hadoop, so attempt_…_m_000003_0 is Task("map", 3)."""

    phase: Literal["map", "reduce"]
    number: int

    def __str__(self) -> str:
        return f"{self.phase} task {self.number}"


class Ending(Enum):
    EXIT_CODE = auto()  # The command exited with a code other than 0 (128 + N for signal N).
    NOT_STARTED = auto()  # Its program could not be started.
    STOPPED_READING = auto()  # It exited with 0 and left too much input unread.
    TIMEOUT = auto()
    MEMORY = auto()
    FLOOD = auto()  # It wrote too much. `detail` has the cause, and then the advice on a line of its own.
    OTHER = auto()  # The framework or Java code failed, and `detail` says how.


@dataclass(frozen=True, kw_only=True)
class Incident:
    """What an engine saw when a step failed."""

    ending: Ending
    task: Task | None = None
    role: Role | None = None
    exit_code: int | None = None
    # This is the end of the task's standard error, without `reporter:` lines.
    stderr: str = ""
    # These are the lines that mrlab's hook in a Python task wrote, which `stderr` leaves out.
    hook_output: str = ""
    # This is the engine's own words: the system's error, the limit that was passed, or Java's exception.
    detail: str = ""
    application: str | None = None
    yarn_url: str | None = None
    # True if the cluster did not give the task's log, so that an empty `stderr` says nothing.
    log_is_missing: bool = False
    # These are what the step's tasks had written to standard error by then.
    logs: tuple[TaskLog, ...] = ()


class StepFailed(MrlabError):
    """An engine raises this. `mrlab.diagnosis` explains it, and the user then gets `JobFailed`."""

    # The executor adds the step as it was run.
    step: Step | None = None

    def __init__(self, incident: Incident) -> None:
        super().__init__(f"{incident.task or 'The step'} failed. {incident.detail}".rstrip(), incident.stderr)
        self.incident = incident


@dataclass(frozen=True)
class Record:
    """The line that a script was reading."""

    text: str
    place: str


@dataclass(frozen=True, kw_only=True)
class Failure:
    cause: str
    advice: str
    # This is the user's own file and line, as "mapper.py, line 7".
    location: str = ""
    task: str = ""
    record: Record | None = None
    # This is the script's own last words, such as its traceback.
    error_output: str = ""

    def facts(self) -> list[tuple[str, str]]:
        facts = [("Cause", self.cause), ("Where", self.location), ("Task", self.task)]
        if self.record:
            facts += [("Input", self.record.place), ("Record", repr(self.record.text))]
        return [(label, text) for label, text in [*facts, ("What to do", self.advice)] if text]


class JobFailed(MrlabError):
    def __init__(self, failure: Failure, step_failure: StepFailed | None = None) -> None:
        super().__init__(failure.cause, failure.advice)
        self.failure = failure
        self.step_failure = step_failure

    def __str__(self) -> str:
        facts = (f"{label}: {text}" for label, text in self.failure.facts())
        return "\n".join([self.failure.error_output, *facts]).strip()
