"""Runs a job on lines in memory, under chosen conditions. Each half of a step is cached, so no work is done twice."""

import tempfile
import threading
import time
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from mrlab.checking.java_runs import ask_jvm, with_reply
from mrlab.checking.piping import run_as_pipe
from mrlab.checking.sample import Source, TextFile, cut_positions, read_source, renumbered
from mrlab.checking.step_run import SIMPLEST, Crash, StepKey, StepRun, TrialConditions
from mrlab.engines.base import Engine
from mrlab.engines.java.driver import names_used
from mrlab.engines.jvm.jvm import Jvm
from mrlab.engines.local.conditions import CombinerUse, Conditions, ValueOrder
from mrlab.engines.local.engine import LocalEngine
from mrlab.model.failure import Role, StepFailed
from mrlab.model.job import REDUCES, JavaStep, Job, Step
from mrlab.model.result import Counters, StepReport, add_counters
from mrlab.running.executor import Executor

T = TypeVar("T")


class TrialRunner:
    """Several threads may use one runner at once."""

    def __init__(self, job: Job, timeout: float, jvm: Jvm | None = None) -> None:
        """A job with a Java step needs `jvm`."""
        self.job = job
        self.timeout = timeout
        self.jvm = jvm
        # A driver's jobs run under these conditions while a trial varies another of its jobs.
        self.base = SIMPLEST
        self.cancel = threading.Event()
        self._results: dict[Hashable, Future[Any]] = {}
        # The longest that one task is known to take. It keeps many quick tasks from being taken for one that hangs.
        self._task_seconds = 0.0

    def run(self, source: Source, prepare: Callable[[StepRun], StepRun], until: StepKey | None = None) -> list[StepRun]:
        """Runs the job to its end, its first crash or the step `until`. `prepare` sets each step's conditions."""
        engine = _TrialEngine(self, source, prepare)
        with suppress(StepFailed):
            for report in Executor(self.job, engine).steps():
                if (report.number, report.round) == until:
                    break
        return engine.runs

    def run_under(self, source: Source, conditions: TrialConditions, until: StepKey | None = None) -> list[StepRun]:
        return self.run(source, lambda run: replace(run, conditions=conditions), until)

    def run_step(self, run: StepRun) -> StepRun:
        if run.is_java:
            return self.run_java(run)
        return run_as_pipe(run, self.run_program) if run.conditions.pipe else self.reduce(self.map(run))

    def run_java(self, run: StepRun, *, traced: bool = False, nudge: int = 0) -> StepRun:
        """Runs the step's driver. `Request` explains the two options."""
        assert self.jvm
        conditions = replace(run.conditions, hash_seed=0, pipe=())
        if replace(conditions, job=0) == self.base:
            conditions = self.base
        work = partial(ask_jvm, self.jvm, self.job, replace(run, conditions=conditions), self.base, self.timeout)
        try:
            reply = self._cached(
                run, ("java", run.source, run.named_files, conditions, traced, nudge), partial(work, traced, nudge)
            )
        except StepFailed as failed:  # The program does not compile, or it submits no job.
            return replace(run, crash=Crash(run.step.number, failed.incident))
        return with_reply(run, reply, self.timeout)

    def map(self, run: StepRun) -> StepRun:
        """Runs the mappers, and returns the run with their output or their crash."""
        cuts = run.conditions.cuts
        conditions = Conditions(
            cuts=None if cuts is None else cut_positions(run.source, cuts),
            empty_split=run.conditions.empty_split,
            reducers=run.conditions.reducers,
            hash_seed=run.conditions.hash_seed,
        )
        cut_count = 2 if conditions.cuts is None else len(conditions.cuts)

        def work() -> tuple[tuple[bytes, ...], Counters]:
            with self._folder() as folder:
                names = {file.write(folder / str(index)): file.path for index, file in enumerate(run.source)}
                named = replace(conditions, input_names=tuple(names.items()))
                with self._engine(named, len(run.source) + cut_count) as engine:
                    outputs, report = engine.run_mappers(run.step, list(names))
                    return tuple(output.read_bytes() for output in outputs), report.counters

        try:
            mapped, counters = self._cached(run, ("map", run.source, conditions), work)
        except StepFailed as failed:
            # Tasks are numbered by size, so those with empty splits come last.
            busy = sum(1 for file in run.source if file.lines) + cut_count
            idle = bool(failed.incident.task and failed.incident.task.number >= busy)
            return replace(run, mapped=(), crash=Crash(run.step.number, failed.incident, idle))
        return replace(run, mapped=mapped, counters=counters)

    def reduce(self, run: StepRun) -> StepRun:
        """Runs the rest of the step on `run.mapped`, and returns the run with its part files or its crash."""
        if run.crash:
            return run
        mapped, conditions = run.mapped, replace(run.conditions, cuts=None, empty_split=False)
        combines = run.streaming.combiner and conditions.combiner is not CombinerUse.NEVER
        if run.keys.reducers and not combines and conditions.order is not ValueOrder.DEFAULT:
            # It now makes no difference which mapper wrote a line, or when, so more runs can share one result.
            mapped = (b"".join(sorted(b"".join(mapped).splitlines(keepends=True))),)
            conditions = conditions if run.has_ties else replace(conditions, order=SIMPLEST.order)

        def work() -> tuple[Source, Counters]:
            with self._engine(conditions, run.keys.reducers * (1 + 2 * len(mapped) if combines else 1)) as engine:
                files = [engine.new_folder() / "map-output" for _ in mapped]
                for file, lines in zip(files, mapped, strict=True):
                    file.write_bytes(lines)
                parts, report = engine.run_reducers(run.step, files)
                return read_source(parts), report.counters

        try:
            parts, counters = self._cached(run, ("reduce", mapped, conditions), work)
        except StepFailed as failed:
            task, busy = failed.incident.task, {run.keys.route(key).reducer for key, _ in set(run.records)}
            idle = bool(task and task.phase == "reduce" and (conditions.starved or task.number not in busy))
            return replace(run, parts=(), crash=Crash(run.step.number, failed.incident, idle))
        return replace(run, parts=parts, counters=add_counters([run.counters, counters]))

    def run_program(self, run: StepRun, role: Role, stdin: bytes) -> tuple[bytes, Counters]:
        """Gives one of the step's commands these exact bytes, and returns its own. Raises `StepFailed`."""
        step = replace(run.step, properties={**run.step.properties, REDUCES: str(min(run.step.reducers, 1))})
        name = run.source[0].path if run.source else Path("input")

        def work() -> tuple[bytes, Counters]:
            with self._folder() as folder:
                (file := folder / "input").write_bytes(stdin)
                with self._engine(Conditions(hash_seed=0, input_names=((file, name),)), 1) as engine:
                    output, report = engine.run_program(step, role, file)
                    return output.read_bytes(), report.counters

        return self._cached(run, (role, name, stdin), work)

    def save(self, content: bytes) -> Path:
        """Returns a file with this content. Equal contents get one path, so that a path can stand in a cache key."""

        def write() -> Path:
            path = Path(tempfile.mkdtemp(dir=self.job.scratch), "side-output")
            path.write_bytes(content)
            return path

        return self._once(content, write)

    @contextmanager
    def _folder(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(dir=self.job.scratch, ignore_cleanup_errors=True) as name:
            yield Path(name)

    @contextmanager
    def _engine(self, conditions: Conditions, processes: int) -> Iterator[LocalEngine]:
        time_limit = self.timeout + 3 * self._task_seconds * max(processes - 1, 0)
        started = time.monotonic()
        with LocalEngine(conditions=conditions, time_limit=time_limit, cancel=self.cancel) as engine:
            yield engine
        if processes == 1:
            self._task_seconds = max(self._task_seconds, time.monotonic() - started)

    def _cached(self, run: StepRun, key: Hashable, work: Callable[[], T]) -> T:
        return work() if run.uncached else self._once((repr(replace(run.step, round=None)), key), work)

    def _once(self, key: Hashable, work: Callable[[], T]) -> T:
        own: Future[T] = Future()
        first: Future[T] = self._results.setdefault(key, own)
        if first is own:
            try:
                own.set_result(work())
            except BaseException as error:
                own.set_exception(error)
        return first.result()


class _TrialEngine(Engine[TextFile]):
    """Lets the executor drive a `TrialRunner`. A dataset holds files in memory."""

    def __init__(self, runner: TrialRunner, source: Source, prepare: Callable[[StepRun], StepRun]) -> None:
        super().__init__()
        self.runs: list[StepRun] = []
        self._named: dict[str | None, Source] = {}
        self._runner, self._source, self._prepare = runner, source, prepare

    def load(self, job: Job) -> list[Source]:
        inputs = [tuple(file for file in self._source if file.input == index) for index in range(len(job.inputs))]
        self._named = {each.name: dataset for each, dataset in zip(job.inputs, inputs, strict=True)}
        return inputs

    def run(self, step: Step, source: Source) -> tuple[Source, StepReport]:
        names = sorted(names_used(step)) if isinstance(step, JavaStep) else []
        named_files = (file for name in names for file in self._named.get(name, ()) if file not in source)
        run = StepRun(step, SIMPLEST, source, named_files=tuple(named_files))
        if not run.reads_the_input:  # The lines of several steps' outputs would share their numbers.
            run = replace(run, source=renumbered(source))
        run = self._runner.run_step(self._prepare(run))
        self.runs.append(run)
        if run.crash:
            raise StepFailed(run.crash.incident)
        self._named[step.name] = run.parts
        return run.parts, StepReport(counters=run.counters)

    def fetch(self, output: Source) -> list[Path]:
        return [self.merge(output)]

    def merge(self, output: Source) -> Path:
        return self._runner.save(b"".join(line for part in output for line in part.text_lines))
