"""Runs steps on the local engine, each half of a step on its own, and never does the same work twice."""

import threading
import time
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, cmp_to_key
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any, TypeVar

from mrlab.engines.base import Watcher
from mrlab.engines.local import Conditions, KeyRules, LocalEngine, Pair, Tap, ValueOrder
from mrlab.model.failure import Ending, Incident, StepFailed
from mrlab.model.job import REDUCES, Shipment, StreamingStep
from mrlab.model.properties import Settings
from mrlab.tools.check.code import read_code
from mrlab.tools.check.sample import Source, make_source, rows_of
from mrlab.tools.check.trial import Setup

T = TypeVar("T")

COMPRESS = "mapreduce.output.fileoutputformat.compress"
_WHOLE_FILES = 1 << 62
# They say how the job's input is read, and must not apply to what its mappers wrote.
_INPUT_PROPERTIES = ("textinputformat.", "mapreduce.input.", "stream.map.input.")

# Earlier steps' side outputs, by name.
Sides = tuple[tuple[str, bytes], ...]


@dataclass(frozen=True)
class Crash:
    step: int
    incident: Incident
    # The task had no input.
    idle: bool = False

    @property
    def hangs(self) -> bool:
        return self.incident.ending is Ending.TIMEOUT


@dataclass(frozen=True)
class StepRun:
    number: int
    setup: Setup
    source: Source
    sides: Sides
    keys: KeyRules
    # What each mapper wrote.
    mapped: tuple[bytes, ...] = ()
    parts: Source = ()
    crash: Crash | None = None

    @cached_property
    def records(self) -> list[Pair]:
        return self.keys.map_output.pairs(b"".join(self.mapped))

    @cached_property
    def has_ties(self) -> bool:
        """Whether any records that differ may come in either order."""
        records = set(self.records)
        keys, compare = {key for key, _ in records}, self.keys.comparator()
        if len(keys) < len(records) or not self.keys.sort_fields:
            return len(keys) < len(records)
        return any(compare(*pair) == 0 for pair in pairwise(sorted(keys, key=cmp_to_key(compare))))

    @cached_property
    def rows(self) -> list[bytes]:
        return rows_of(self.parts)


@dataclass
class _Brake(Watcher):
    """Lets one thread stop the steps that others are running."""

    pulled: threading.Event = field(default_factory=threading.Event)

    def progress(self, mapped: float, reduced: float) -> None:
        if self.pulled.is_set():
            raise CancelledError


class Bench:
    """Safe to use from several threads."""

    def __init__(self, steps: Sequence[StreamingStep], timeout: float) -> None:
        self.steps = dict(enumerate(steps, 1))
        self.code = {number: read_code(step) for number, step in self.steps.items()}
        self.timeout = timeout
        self._brake = _Brake()
        self._done: dict[Hashable, Future[Any]] = {}
        # The longest that a task is known to need, so that many tasks are not taken for one that hangs.
        self._pace = 0.0

    def stop(self) -> None:
        self._brake.pulled.set()

    def reads_the_input(self, number: int) -> bool:
        return all(self.steps[earlier].side_output for earlier in range(1, number))

    def has_free_reducers(self, number: int) -> bool:
        return not self.steps[number].fixed_reducers and self.steps[number].reducers > 0

    def keys(self, number: int, setup: Setup) -> KeyRules:
        def ask() -> KeyRules:
            tap = Tap()
            with LocalEngine(tap=tap) as engine:
                engine.run(replace(self._second_half(number), reducer=None, combiner=None, files=()), ())
            return tap.steps[0].keys

        keys = self._once(("keys", number), ask)
        chosen = self.has_free_reducers(number) and setup.reducers
        return replace(keys, reducers=setup.reducers) if chosen else keys

    def run(self, source: Source, setups: Mapping[int, Setup]) -> list[StepRun]:
        """As far as there are setups, or up to the first crash."""
        runs: list[StepRun] = []
        sides: Sides = ()
        for number, setup in setups.items():
            run = StepRun(number, setup, source, sides, self.keys(number, setup))
            runs.append(run := self._whole(run) if setup.defaults else self.reduce(self.map(run)))
            if run.crash:
                break
            if name := self.steps[number].side_output:
                sides += ((name, b"".join(line for part in run.parts for line in part.lines)),)
            else:
                source = run.parts
        return runs

    def map(self, run: StepRun) -> StepRun:
        setup = run.setup
        reducers = str(run.keys.reducers if self.code[run.number].may_read_reducer_count else 1)
        starts = tuple(tuple(file.starts(setup.cuts)) for file in run.source)

        def work() -> tuple[tuple[bytes, ...], Source]:
            step = self.steps[run.number]
            # It runs as a step without reducers, but must not see that.
            told = {"mapreduce_job_reduces": reducers, "mapred_reduce_tasks": reducers}
            step = replace(_with_reducers(step, 0), environment=told | {**step.environment})
            offsets = ([0, *accumulate(map(len, file.lines))] for file in run.source)
            cuts: dict[Path | int, Sequence[int]] = {
                at: [each[start] for start in starts[at]] for at, each in enumerate(offsets)
            }
            tap = Tap()
            tasks = len(starts) + sum(map(len, starts))
            with self._running(
                step, run, run.source, Conditions(cuts=cuts, empty_split=setup.empty_split), tasks, tap
            ) as parts:
                return tuple(task.output.read_bytes() for task in tap.steps[0].maps), parts

        key = (
            "map",
            run.number,
            run.source,
            run.sides,
            starts,
            setup.empty_split,
            reducers,
            setup.hash_seed,
            setup.reruns,
        )
        try:
            mapped, parts = self._once(key, work)
        except StepFailed as failed:
            # Tasks are numbered by size, so those of empty splits come last.
            busy = sum(len(each) + 1 for each, file in zip(starts, run.source, strict=True) if file.lines)
            task = failed.incident.task
            return replace(run, crash=Crash(run.number, failed.incident, idle=bool(task and task.number >= busy)))
        return replace(run, mapped=() if setup.starved else mapped, parts=parts)

    def reduce(self, run: StepRun, **changes: Any) -> StepRun:
        """From `run.mapped` on, with any `changes` to the step."""
        if run.crash or not run.keys.reducers:
            return run
        setup = run.setup
        step = _with_reducers(replace(self._second_half(run.number), **changes), run.keys.reducers)
        combining = setup.combiner if step.combiner else "0"
        # With nothing to reorder, every order is the one that has been run.
        chosen = setup.order if setup.order == Setup().order or combining != "0" or run.has_ties else Setup().order
        order = chosen.rstrip("0123456789")
        conditions = Conditions(
            split_size=_WHOLE_FILES,
            value_order=ValueOrder(order),
            seed=int(chosen.removeprefix(order) or 0),
            combiner_runs=1 if combining == "partly" else int(combining),
            combine_partly=combining == "partly",
        )
        mapped = run.mapped
        if combining == "0" and order != "default":  # then it makes no difference which mapper wrote what, or when
            mapped = (b"".join(sorted(b"".join(mapped).splitlines(keepends=True))),)

        def work() -> Source:
            source = make_source((f"map-{at}", lines) for at, lines in enumerate(mapped))
            tasks = run.keys.reducers * (1 + len(mapped) * conditions.combiner_runs)
            with self._running(step, run, source, conditions, tasks) as parts:
                return parts

        key = (
            run.number,
            mapped,
            run.sides,
            run.keys,
            chosen,
            combining,
            setup.hash_seed,
            setup.reruns,
            step.reducer,
        )
        try:
            return replace(run, parts=self._once(("reduce", *key), work))
        except StepFailed as failed:
            task, busy = failed.incident.task, {run.keys.route(key).reducer for key, _ in set(run.records)}
            idle = bool(task and task.phase == "reduce" and task.number not in busy)
            return replace(run, parts=(), crash=Crash(run.number, failed.incident, idle))

    def _whole(self, run: StepRun) -> StepRun:
        def work() -> Source:
            tasks = (len(run.source) + 2) * (run.keys.reducers + 1)
            step = _with_reducers(self.steps[run.number], run.keys.reducers)
            with self._running(step, run, run.source, Conditions(), tasks) as parts:
                return parts

        try:
            return replace(run, parts=self._once(("whole", run.number, run.source, run.sides, run.keys), work))
        except StepFailed as failed:
            return replace(run, crash=Crash(run.number, failed.incident))

    def _second_half(self, number: int) -> StreamingStep:
        step = self.steps[number]
        return replace(
            step,
            mapper="cat",
            properties={
                name: value for name, value in step.properties.items() if not name.startswith(_INPUT_PROPERTIES)
            },
            options={name: value for name, value in step.options.items() if name != "-inputformat"},
        )

    @contextmanager
    def _running(
        self,
        step: StreamingStep,
        run: StepRun,
        source: Source,
        conditions: Conditions,
        tasks: int,
        tap: Tap | None = None,
    ) -> Iterator[Source]:
        self._brake.progress(0, 0)
        conditions = replace(conditions, seconds=self.timeout + 3 * self._pace * (tasks - 1))
        with LocalEngine(self._brake, conditions={1: conditions}, tap=tap) as engine:
            folder = engine.new_folder()
            sides = [Shipment(engine.new_folder() / name, name) for name, _ in run.sides]
            for side, (_, content) in zip(sides, run.sides, strict=True):
                side.path.write_bytes(content)
            packed = Settings(step.properties).flag(COMPRESS, False)
            step = replace(
                with_hash_seed(step, run.setup.hash_seed),
                files=(*step.files, *sides),
                properties={**step.properties, COMPRESS: "false"},
            )
            began = time.monotonic()
            output, _ = engine.run(step, engine.load([file.write(folder) for file in source]))
            if tasks == 1:
                self._pace = max(self._pace, time.monotonic() - began)
            # The next step gets its files packed, and so whole, if this one asks for that.
            yield make_source((part.name + ".gz" * packed, part.read_bytes()) for part in engine.fetch(output))

    def _once(self, key: Hashable, work: Callable[[], T]) -> T:
        mine: Future[T] = Future()
        first: Future[T] = self._done.setdefault(key, mine)
        if first is mine:
            try:
                mine.set_result(work())
            except BaseException as error:
                mine.set_exception(error)
        return first.result()


def _with_reducers(step: StreamingStep, count: int) -> StreamingStep:
    return replace(step, properties={**step.properties, REDUCES: str(count)})


def with_hash_seed(step: StreamingStep, seed: int) -> StreamingStep:
    """A seed that the job sets itself stands."""
    if any("PYTHONHASHSEED" in value for value in step.properties.values()):
        return step
    value = f"{seed}${{mapreduce.task.partition}}" if seed else "0"
    return replace(step, environment={"PYTHONHASHSEED": value, **step.environment})
