"""Walks a job's steps on an engine. `run`, `streaming`, `--dry-run`, `check` and `explain` all go through here."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import Generic

from mrlab.engines.base import Engine, Item
from mrlab.model.failure import StepFailed
from mrlab.model.job import Job, Loop, ShippedFile, Step
from mrlab.model.result import LoopReport, StepReport


class Executor(Generic[Item]):
    """Decides what each step reads, which side outputs it gets, and when a loop ends."""

    def __init__(self, job: Job, engine: Engine[Item]) -> None:
        self._job, self._engine = job, engine
        self.reports: list[StepReport] = []
        # Once the last step has run, its output is the job's result.
        self.output: tuple[Item, ...] = ()
        # These are the job's named inputs, and the latest output of each named step.
        self._named: dict[str | None, tuple[Item, ...]] = {}
        self._latest_outputs: dict[int, tuple[Item, ...]] = {}
        self._side_files: dict[str, ShippedFile] = {}
        # A step with no `reads` reads this.
        self._default_source: tuple[Item, ...] = ()

    def steps(self) -> Iterator[StepReport]:
        """Runs the job, and yields each step's report as the step ends. A caller may stop early."""
        inputs = self._engine.load(self._job)
        self._named = {each.name: dataset for each, dataset in zip(self._job.inputs, inputs, strict=True)}
        self._default_source = tuple(chain.from_iterable(inputs))
        for step in self._job.steps:
            loop = next((loop for loop in self._job.loops if loop.first <= step.number <= loop.last), None)
            if loop is None:
                yield self._run(step, self._source(step))
            elif step.number == loop.first:
                yield from self._repeat(loop)

    def _repeat(self, loop: Loop) -> Iterator[StepReport]:
        first, *others = body = self._job.steps[loop.first - 1 : loop.last]
        source = self._source(first)
        for number in self._engine.rounds(loop, lambda: LoopReport.of(loop, self.reports).converged):
            yield self._run(replace(first, round=number), source)
            for step in others:
                yield self._run(replace(step, round=number), self._source(step))
            self._engine.watcher.round_finished(LoopReport.of(loop, self.reports))
            # A side output reaches the next round as a file, beside the same input.
            if not body[-1].side_output:
                source = self.output

    def _source(self, step: Step) -> tuple[Item, ...]:
        return tuple(item for name in step.reads for item in self._named[name]) if step.reads else self._default_source

    def _run(self, step: Step, source: tuple[Item, ...]) -> StepReport:
        engine = self._engine
        # A side output replaces any shipped file of its name, and any earlier side output.
        own_files = (file for file in step.files if file.name not in self._side_files)
        step = replace(step, files=(*own_files, *self._side_files.values()))
        engine.watcher.step_started(self._job, step)
        try:
            self.output, report = engine.run(step, source)
        except StepFailed as failed:
            failed.step = step
            raise
        self.reports.append(report := replace(report, number=step.number, name=step.name, round=step.round))
        engine.watcher.step_finished(report)

        if step.name:
            self._named[step.name] = self.output
        if step.side_output:
            self._side_files[step.side_output] = ShippedFile(engine.merge(self.output), step.side_output)
        self._default_source = source if step.side_output else self.output
        if (earlier := self._latest_outputs.get(step.number, self.output)) != self.output:
            engine.discard(earlier)
        self._latest_outputs[step.number] = self.output
        return report
