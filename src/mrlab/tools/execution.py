"""Runs a prepared job in a place, explains its failure, and keeps its tasks' logs."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, NoReturn

from mrlab.engines.base import Engine, Watcher
from mrlab.model.failure import Failure, JobFailed
from mrlab.model.job import StreamingStep
from mrlab.model.result import Result, StepReport
from mrlab.tools.inputs import InputFile
from mrlab.tools.logs import remember_run
from mrlab.tools.places import Place, reach
from mrlab.tools.prepare import Prepared
from mrlab.tools.runner import FailedStep, run_steps

if TYPE_CHECKING:
    from mrlab.engines.cluster import Lab

# A step's output is fetched from a cluster for a replay only up to this size.
_LARGEST_REPLAYED_INPUT = 256 << 20


@contextmanager
def execute(prepared: Prepared, place: Place, watcher: Watcher, lab: "Lab | None" = None) -> Iterator[Result]:
    """The result's part files last as long as the context."""
    # Only a job folder is mrlab's to tune. A streaming command line gets Hadoop's splits.
    spare_mappers = place == "local" and prepared.is_job_folder
    engine: Engine
    if place == "local":
        from mrlab.engines.local import LocalEngine

        steps = prepared.local_steps(watcher)
        engine = LocalEngine(watcher, spare_mappers=spare_mappers)
    else:
        from mrlab.engines.hadoop.builds import Packages
        from mrlab.engines.hadoop.engine import HadoopEngine

        steps = list(prepared.job.steps)
        packages = Packages(prepared.requirements, mrjob=prepared.uses_mrjob and place == "hadoop")
        engine = HadoopEngine(reach(place, lab, watcher), prepared.job.name, watcher, packages)

    def on_failure(failed: FailedStep) -> NoReturn:
        remember_run(place, prepared.job.name, [*failed.earlier, failed.incident], engine.yarn_url)
        raise JobFailed(diagnose(failed, prepared, engine, spare_mappers)) from None

    with engine:
        loaded = engine.load(prepared.files) if prepared.files or not prepared.remote_inputs else ()
        result = run_steps(steps, (*loaded, *prepared.remote_inputs), engine, watcher, on_failure)
        remember_run(place, prepared.job.name, result.steps, engine.yarn_url)
        yield result


def diagnose(failed: FailedStep, prepared: Prepared, engine: Engine, spare_mappers: bool = False) -> Failure:
    from mrlab.tools.diagnosis import Scene, investigate

    steps = prepared.job.steps
    reads_the_input = all(step.side_output for step in steps[: failed.number - 1])

    def replay() -> tuple[StreamingStep, Sequence[InputFile]] | None:
        if reads_the_input:
            inputs = None if prepared.remote_inputs else prepared.inputs
        elif all(_bytes_written(report) <= _LARGEST_REPLAYED_INPUT for report in failed.earlier):
            inputs = tuple(InputFile(path) for path in engine.fetch(failed.source))
        else:
            inputs = None
        if inputs is None or not isinstance(step := prepared.local_step(failed.step, engine.watcher), StreamingStep):
            return None
        return step, inputs

    scene = Scene(
        step=failed.step,
        originals=prepared.originals,
        job_folder=prepared.job.folder if prepared.is_job_folder else None,
        step_number=failed.number if len(steps) > 1 else None,
    )
    return investigate(failed.incident, scene, replay, engine.new_folder(), spare_mappers)


def _bytes_written(report: StepReport) -> int:
    return report.counters.get("File Output Format Counters", {}).get("Bytes Written", 0)
