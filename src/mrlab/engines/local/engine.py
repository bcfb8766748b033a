"""The local engine: it plans a step, runs its mappers, and then its reducers."""

import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from mrlab.engines.base import Dataset, Engine, Watcher
from mrlab.engines.local.conditions import Conditions
from mrlab.engines.local.plan import make_plan
from mrlab.engines.local.scheduler import Scheduler
from mrlab.engines.local.splits import make_splits
from mrlab.engines.local.stderr import Tally, grouped
from mrlab.engines.local.tap import MapTrace, ReduceTrace, StepTrace, Tap
from mrlab.engines.local.tasks import Tasks
from mrlab.engines.local.workspace import Workspace
from mrlab.model.failure import Task
from mrlab.model.job import Step
from mrlab.model.result import FRAMEWORK, StepReport

_MAP_COUNTERS = ("Map input records", "Map output records", "Spilled Records")
_REDUCE_COUNTERS = (
    *("Combine input records", "Combine output records"),
    *("Reduce input groups", "Reduce input records", "Reduce output records", "Spilled Records"),
)


class LocalEngine(Engine):
    """Runs streaming steps as processes on this machine. Use one engine in one thread at a time.

    `conditions` is by step number from 1, which is the number of the call of `run`. `spare_mappers` lets large input
    have a mapper for each core, where Hadoop's rule would give fewer.
    """

    def __init__(
        self,
        watcher: Watcher | None = None,
        *,
        conditions: Mapping[int, Conditions] = {},
        tap: Tap | None = None,
        spare_mappers: bool = False,
    ) -> None:
        super().__init__(watcher)
        self._conditions = conditions
        self._tap = tap
        self._spare_mappers = spare_mappers
        self._steps = 0

    def load(self, files: Sequence[Path]) -> Dataset:
        return tuple(map(str, files))

    def fetch(self, dataset: Dataset) -> list[Path]:
        return list(map(Path, dataset))

    def run(self, step: Step, source: Dataset) -> tuple[Dataset, StepReport]:
        self._steps += 1
        conditions = self._conditions.get(self._steps, Conditions())
        plan = make_plan(step)
        splits = make_splits(self.fetch(source), plan.settings, plan.input, conditions, self._spare_mappers)
        workspace = Workspace(plan, splits, self.new_folder(), self._steps)
        scheduler = Scheduler(workspace, conditions.seconds)
        tasks = Tasks(workspace, conditions, self.new_folder(), scheduler.clock, traced=self._tap is not None)
        maps = [Task("map", number) for number in range(len(splits))]
        reduces = [Task("reduce", number) for number in range(plan.keys.reducers)]
        try:
            parts = scheduler.run(maps, tasks.map, lambda done: self.watcher.progress(done, 0))
            parts += scheduler.run(reduces, tasks.reduce, lambda done: self.watcher.progress(1, done))
        finally:
            if self._tap:
                self._tap.step_ended(self._trace(tasks))
            else:
                shutil.rmtree(workspace.folder, ignore_errors=True)

        counters = Tally({("Job Counters", "Launched map tasks"): len(maps)})
        if reduces:
            counters["Job Counters", "Launched reduce tasks"] = len(reduces)
        for name in _MAP_COUNTERS * bool(maps) + _REDUCE_COUNTERS * bool(reduces):
            counters[FRAMEWORK, name] = 0
        counters.update(dict(sorted(scheduler.counters.items())))
        report = StepReport(counters=grouped(counters.items()), logs=scheduler.logs)
        return tuple(str(part) for part in parts if part), report

    def _trace(self, tasks: Tasks) -> StepTrace:
        plan, traces = tasks.plan, sorted(tasks.traces, key=lambda trace: trace.number)
        return StepTrace(
            number=self._steps,
            step=plan.step,
            keys=plan.keys,
            reduce_input=plan.reduce_input,
            reduce_output=plan.reduce_output,
            maps=[trace for trace in traces if isinstance(trace, MapTrace)],
            reduces=[trace for trace in traces if isinstance(trace, ReduceTrace)],
        )
