"""The local engine. It plans a step, runs its mappers, and then runs its reducers."""

import os
import threading
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from mrlab.engines.base import Engine
from mrlab.engines.local.attempt import Attempt
from mrlab.engines.local.conditions import Conditions
from mrlab.engines.local.plan import Plan, make_plan
from mrlab.engines.local.scheduler import Scheduler
from mrlab.engines.local.splits import Split, make_splits
from mrlab.engines.local.stderr import TaskCounters, grouped
from mrlab.engines.local.tasks import Tasks
from mrlab.engines.local.trace import StepTrace
from mrlab.engines.local.workspace import Workspace
from mrlab.engines.requirements import with_local_packages
from mrlab.model.errors import UsageError
from mrlab.model.failure import Role, Task
from mrlab.model.job import Job, Step, StreamingStep
from mrlab.model.result import FRAMEWORK, StepReport
from mrlab.paths import mrlab_command
from mrlab.scratch import remove_folder
from mrlab.task_hook import attach, separating_reports
from mrlab.watcher import Watcher

_Work = Callable[[Tasks, Attempt], Path | None]

_MAP_COUNTERS = ("Map input records", "Map output records", "Spilled Records")
_REDUCE_COUNTERS = (
    *("Combine input records", "Combine output records"),
    *("Reduce input groups", "Reduce input records", "Reduce output records", "Spilled Records"),
)


class LocalEngine(Engine[Path]):
    """Runs streaming steps as processes on this machine. A dataset holds files. Use it in one thread at a time.

    A step fails once it has run for `time_limit` seconds. When another thread sets `cancel`, the running step stops
    and raises `CancelledError`. `on_trace` gets each step's records, whose files last until the engine is closed.
    """

    def __init__(
        self,
        watcher: Watcher | None = None,
        *,
        conditions: Conditions | None = None,
        time_limit: float | None = None,
        cancel: threading.Event | None = None,
        on_trace: Callable[[StepTrace], None] | None = None,
    ) -> None:
        super().__init__(watcher)
        self._conditions = conditions or Conditions()
        self._time_limit = time_limit
        self._cancel = cancel or threading.Event()
        self._on_trace = on_trace

    def load(self, job: Job) -> list[tuple[Path, ...]]:
        refuse_remote_input(job)
        return [tuple(file.path for file in each.files) for each in job.inputs]

    def fetch(self, output: tuple[Path, ...]) -> list[Path]:
        return list(output)

    def run(self, step: Step, source: Sequence[Path]) -> tuple[tuple[Path, ...], StepReport]:
        plan = self._plan(step)
        return self._run_tasks(plan, make_splits(source, plan), Tasks.map, Tasks.reduce)

    def run_mappers(self, step: Step, source: Sequence[Path]) -> tuple[tuple[Path, ...], StepReport]:
        """Runs the first half of a step, and returns a file for each map task with the lines that its mapper wrote."""
        plan = self._plan(step)
        return self._run_tasks(plan, make_splits(source, plan), Tasks.save_map_output, None)

    def run_reducers(self, step: Step, map_outputs: Sequence[Path]) -> tuple[tuple[Path, ...], StepReport]:
        """Runs the second half of a step: it sorts, combines and reduces the lines that `run_mappers` returned."""
        splits = [Split(file, 0, file.stat().st_size) for file in map_outputs]
        return self._run_tasks(self._plan(step), splits, Tasks.collect_saved_map_output, Tasks.reduce)

    def run_program(self, step: Step, role: Role, stdin: Path) -> tuple[Path, StepReport]:
        """Gives one of the step's commands a file's exact bytes, and returns a file with those that it wrote.

        The step must have one reducer for the role `reducer`.
        """

        def work(tasks: Tasks, attempt: Attempt) -> Path:
            return tasks.save_program_output(attempt, role, stdin)

        in_map_task = role != "reducer"
        splits = [Split(stdin, 0, stdin.stat().st_size)] if in_map_task else []
        (output,), report = self._run_tasks(self._plan(step), splits, work, None if in_map_task else work)
        return output, report

    def _plan(self, step: Step) -> Plan:
        if isinstance(step, StreamingStep):
            step = attach(with_local_packages(step, self.watcher), os.pathsep)
        return make_plan(step, self._conditions)

    @separating_reports
    def _run_tasks(
        self, plan: Plan, splits: list[Split], map_work: _Work, reduce_work: _Work | None
    ) -> tuple[tuple[Path, ...], StepReport]:
        folder = self.new_folder()
        # A task sees its input's path, so a named step's part files lie in a folder of that name.
        output = folder / "output" / (plan.step.name or "")
        output.mkdir(parents=True)
        (folder / "work").mkdir()
        workspace = Workspace(plan, splits, folder / "work")
        scheduler = Scheduler(workspace, self._time_limit, self._cancel, self.watcher)
        tasks = Tasks(workspace, output, scheduler.clock, traced=self._on_trace is not None)
        maps = [Task("map", number) for number in range(len(splits))]
        reduces = [Task("reduce", number) for number in range(plan.keys.reducers if reduce_work else 0)]
        try:
            files = scheduler.run(maps, partial(map_work, tasks), lambda done: self.watcher.progress(done, 0))
            if reduce_work:
                files += scheduler.run(reduces, partial(reduce_work, tasks), partial(self.watcher.progress, 1))
        finally:
            if self._on_trace:
                self._on_trace(tasks.step_trace())
            else:
                remove_folder(workspace.folder)

        counters = TaskCounters({("Job Counters", "Launched map tasks"): len(maps)})
        if maps:
            counters.update({(FRAMEWORK, name): 0 for name in _MAP_COUNTERS})
        if reduces:
            counters["Job Counters", "Launched reduce tasks"] = len(reduces)
            counters.update({(FRAMEWORK, name): 0 for name in _REDUCE_COUNTERS})
        counters.update(dict(sorted(scheduler.counters.items())))
        dataset = tuple(filter(None, files))
        self._folders[dataset] = folder
        return dataset, StepReport(counters=grouped(counters.items()), logs=scheduler.logs)


def refuse_remote_input(job: Job) -> None:
    for address in (address for each in job.inputs for address in each.addresses):
        raise UsageError(
            f"{address} lies on a cluster, and the local engine reads this machine's files.",
            f"Use `{mrlab_command()} run` with --on lab or --on hadoop, or fetch it with `hadoop fs -get`.",
        )
