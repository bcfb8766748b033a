"""Reruns one command of one task, on its own input or on a part of it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

from mrlab.engines.local.attempt import Attempt
from mrlab.engines.local.conditions import Conditions
from mrlab.engines.local.launch import is_python
from mrlab.engines.local.lines import BLOCK_BYTES
from mrlab.engines.local.plan import make_plan
from mrlab.engines.local.reading import first_line_number
from mrlab.engines.local.records import new_file
from mrlab.engines.local.scheduler import Scheduler
from mrlab.engines.local.splits import make_splits
from mrlab.engines.local.tasks import Tasks
from mrlab.engines.local.trail import Trail, leaving_trail, read_trail
from mrlab.engines.local.workspace import Workspace
from mrlab.model.failure import Ending, Role, StepFailed, Task
from mrlab.model.job import Step

T = TypeVar("T")

_NOT_FOUND = 127


@dataclass(frozen=True)
class Rehearsal:
    # Exactly what the command was fed.
    stdin: Path
    # For a mapper: the input file, and the number from 1 of the line that is its first record.
    origin: tuple[Path, int] | None
    _workspace: Workspace
    _task: Task
    _command: str

    def run(self, stdin: Path | bytes, seconds: float, **variables: str) -> tuple[int, str]:
        """The exit code and the end of standard error, from a fresh task folder. The output is discarded.

        Raises `TimeoutError` past `seconds`. A command that cannot start gives 127, and one that is killed for its
        memory 137.
        """

        def execute(attempt: Attempt) -> tuple[int, str]:
            attempt.adjust_environment = lambda environment: environment | variables
            return self._execute(attempt, stdin), attempt.errors.log

        try:
            return _within(Scheduler(self._workspace, seconds), [self._task], execute)[0]
        except StepFailed as failed:
            incident = failed.incident
            return _NOT_FOUND if incident.ending is Ending.NOT_STARTED else 137, incident.stderr or incident.detail

    def probe(self, seconds: float, *, silence: float = 0, mebibytes: int = 0) -> Trail | None:
        """Where a Python command is once it has been silent for so long, or holds so much. None if it never does."""
        if not is_python(self._command):
            return None
        folder = self._workspace.new_folder()

        def execute(attempt: Attempt) -> None:
            attempt.silence_seconds, attempt.memory_mebibytes = silence, mebibytes or attempt.memory_mebibytes
            attempt.adjust_environment = partial(leaving_trail, folder)
            self._execute(attempt, self.stdin)

        scheduler = Scheduler(self._workspace, seconds)
        try:
            scheduler.run([self._task], execute)
        except StepFailed as failed:
            if failed.incident.ending is (Ending.TIMEOUT if silence else Ending.MEMORY) and scheduler.clock() < seconds:
                return read_trail(folder)
        return None

    def _execute(self, attempt: Attempt, stdin: Path | bytes) -> int:
        if isinstance(stdin, bytes):
            return attempt.exit_code(self._command, [stdin])
        with stdin.open("rb") as file:
            return attempt.exit_code(self._command, iter(partial(file.read, BLOCK_BYTES), b""))


def rehearse(
    step: Step,
    files: Sequence[Path],
    task: Task,
    role: Role,
    folder: Path,
    *,
    seconds: float,
    spare_mappers: bool = False,
) -> list[Rehearsal]:
    """One for each start of the role's command in this task, in order. A combiner's end with the first that fails.

    There is none if the step has no such task or command. Only the work that this task needs is done, in `folder`.
    Raises `TimeoutError` past `seconds`, `StepFailed` if that work fails, and `UsageError` as the engine does.
    """
    plan = make_plan(step)
    splits = make_splits(files, plan.settings, plan.input, Conditions(), spare_mappers)
    command = {"mapper": plan.mapper, "combiner": plan.combiner, "reducer": plan.reducer}[role]
    task_count = len(splits) if task.phase == "map" else plan.keys.reducers
    if not isinstance(command, str) or task.number >= task_count or (task.phase == "reduce") != (role == "reducer"):
        return []
    folder.mkdir(parents=True, exist_ok=True)
    workspace = Workspace(plan, splits, folder.absolute())
    scheduler = Scheduler(workspace, seconds)
    tasks = Tasks(workspace, Conditions(), workspace.new_folder(), scheduler.clock)

    def saved(blocks: Iterable[bytes]) -> Path:
        path = new_file(workspace.folder)
        with path.open("wb") as file:
            file.writelines(blocks)
        return path

    def save_reduce_input(attempt: Attempt) -> Path:
        return saved(batch.text(plan.reduce_input) for batch in tasks.reduce_input(attempt)[0])

    origin = None
    if role == "mapper":
        split = splits[task.number]
        origin = split.file, first_line_number(split.file, split.start, plan.input)
        inputs = _within(scheduler, [task], lambda attempt: saved(tasks.map_input(attempt)))
    elif role == "reducer":
        tasks.only_partition = task.number
        _within(scheduler, [Task("map", number) for number in range(len(splits))], tasks.map)
        inputs = _within(scheduler, [task], save_reduce_input)
    else:
        tasks.traced = True
        try:
            _within(scheduler, [task], tasks.map)
        except StepFailed as failed:
            if failed.incident.role != "combiner":
                raise
        fed = tasks.combiners[0].inputs
        inputs = [saved(batch.text(plan.reduce_input) for batch in records.batches) for records in fed]
    return [Rehearsal(stdin, origin, workspace, task, command) for stdin in inputs]


def _within(scheduler: Scheduler, tasks: list[Task], work: Callable[[Attempt], T]) -> list[T]:
    try:
        return scheduler.run(tasks, work)
    except StepFailed as failed:
        if failed.incident.ending is Ending.TIMEOUT:
            raise TimeoutError(failed.incident.detail) from failed
        raise
