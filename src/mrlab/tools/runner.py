"""Runs a job's steps on an engine, each on the output of the one before."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NoReturn

from mrlab.engines.base import Dataset, Engine, Watcher
from mrlab.model.failure import StepFailed
from mrlab.model.job import Shipment, Step
from mrlab.model.result import Result

# Gets the failure, the step's number from 1, the step as it was run, and its input.
FailureHandler = Callable[[StepFailed, int, Step, Dataset], NoReturn]


def run_steps(
    steps: Sequence[Step],
    source: Dataset,
    engine: Engine,
    watcher: Watcher | None = None,
    on_failure: FailureHandler | None = None,
) -> Result:
    """The result's part files last until the engine is closed."""
    watcher = watcher or Watcher()
    side_files: list[Shipment] = []
    reports = []
    for number, step in enumerate(steps, 1):
        step = replace(step, files=(*step.files, *side_files))
        watcher.step_started(number, len(steps))
        try:
            output, report = engine.run(step, source)
        except StepFailed as failed:
            if on_failure:
                on_failure(failed, number, step, source)
            raise
        reports.append(report)
        watcher.step_finished(report)
        if step.side_output:
            side_files.append(Shipment(engine.merge(output), step.side_output))
        else:
            source = output
    return Result(tuple(engine.fetch(source)), tuple(reports))
