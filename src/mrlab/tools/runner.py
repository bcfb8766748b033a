"""Runs a job's steps on an engine, each on the output of the one before."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NoReturn

from mrlab.engines.base import Dataset, Engine, Watcher
from mrlab.model.failure import Incident, StepFailed
from mrlab.model.job import Shipment, Step
from mrlab.model.result import Result, StepReport


@dataclass(frozen=True)
class FailedStep:
    incident: Incident
    number: int  # from 1
    step: Step  # as it was run, with the side outputs of earlier steps
    source: Dataset
    earlier: tuple[StepReport, ...]


def run_steps(
    steps: Sequence[Step],
    source: Dataset,
    engine: Engine,
    watcher: Watcher | None = None,
    on_failure: Callable[[FailedStep], NoReturn] | None = None,
) -> Result:
    """The result's part files last until the engine is closed."""
    watcher = watcher or Watcher()
    side_files: list[Shipment] = []
    reports: list[StepReport] = []
    for number, step in enumerate(steps, 1):
        step = replace(step, files=(*step.files, *side_files))
        watcher.step_started(number, len(steps))
        try:
            output, report = engine.run(step, source)
        except StepFailed as failed:
            if on_failure:
                on_failure(FailedStep(failed.incident, number, step, source, tuple(reports)))
            raise
        reports.append(report)
        watcher.step_finished(report)
        if step.side_output:
            side_files.append(Shipment(engine.merge(output), step.side_output))
        else:
            source = output
    return Result(tuple(engine.fetch(source)), tuple(reports))
