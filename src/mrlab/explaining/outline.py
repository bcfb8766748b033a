"""Works out how the steps and rounds on the page connect: what each one reads, and how its loop went."""

from collections.abc import Iterable
from dataclasses import dataclass

from mrlab.explaining.page_data import Loop, Source
from mrlab.explaining.tracing import FIRST_ROUNDS, AnyFile, DriverFile, StepRun, TracingEngine
from mrlab.model.job import Job
from mrlab.model.result import LoopReport, Result

# Of a longer list of the steps that read a result, only the start is named.
_MOST_READERS = 4


@dataclass(frozen=True)
class Connections:
    """The parts of one tab's page data that depend on other steps. `StepData` explains the fields."""

    job: int | None
    sources: dict[AnyFile, Source]
    side_files: list[tuple[str, str]]
    read_by: list[str]
    rounds: int | None
    loop: Loop | None
    in_result: bool


class Outline:
    def __init__(self, job: Job, result: Result, engine: TracingEngine) -> None:
        self._job, self._engine = job, engine
        self._input_names = {file.path: each.name for each in job.inputs for file in each.files}
        self._loops = {number: each for each in result.loops for number in range(each.loop.first, each.loop.last + 1)}
        self._result_writers = {engine.written_by[part] for part in result.parts}
        reports = {(report.number, report.round): report for report in result.steps}
        # The page has a tab for each of these, in this order.
        self.tabs = {run: reports[run[:2]] for run in engine.traces if self._is_drawn(run)}

    def connections(self, run: StepRun) -> Connections:
        written_by, loop = self._engine.written_by, self._loops.get(run.number)
        shipped = self._engine.traces[run].step.files
        readers = (other for other, files in self._engine.files_read.items() if run in map(self._writer, files))
        return Connections(
            job=run.job,
            sources={file: self._source(file) for file in self._engine.files_read[run]},
            side_files=[(file.name, self._name(written_by[file.path])) for file in shipped if file.path in written_by],
            read_by=_shortened(map(self._name, readers)),
            rounds=loop.rounds if loop else None,
            loop=_describe(loop) if loop else None,
            in_result=run in self._result_writers,
        )

    def _is_drawn(self, run: StepRun) -> bool:
        return run.round is None or run.round <= FIRST_ROUNDS or run.round == self._loops[run.number].rounds

    def _writer(self, file: AnyFile) -> StepRun | None:
        return file.writer if isinstance(file, DriverFile) else self._engine.written_by.get(file)

    def _name(self, run: StepRun) -> str:
        """A driver's jobs are named only if it has several, and then a lone step is not."""
        step = f"step {run.number}" if run.round is None else f"step {run.number}, round {run.round}"
        if run.job is None or self._engine.job_counts[run._replace(job=None)] == 1:
            return step
        return f"job {run.job}" if len(self._job.steps) == 1 and run.round is None else f"{step}, job {run.job}"

    def _source(self, file: AnyFile) -> Source:
        if (run := self._writer(file)) is None:
            if isinstance(file, DriverFile):
                return Source("a file that the driver chose", tab=None)
            name = self._input_names.get(file)
            return Source(f"the input {name}" if name else "the input", tab=None)
        name = None if isinstance(file, DriverFile) else self._job.steps[run.number - 1].name
        tab = list(self.tabs).index(run) if run in self.tabs else None
        return Source(f"{self._name(run)} ({name})" if name else self._name(run), tab)


def _shortened(names: Iterable[str]) -> list[str]:
    names = list(names)
    if len(names) <= _MOST_READERS:
        return names
    return [*names[: _MOST_READERS - 1], f"{len(names) - _MOST_READERS + 1} more"]


def _describe(report: LoopReport) -> Loop:
    values = ["absent" if value is None else f"{value:,}" for value in report.counter]
    return Loop(report.loop.until_zero, values, report.converged)
