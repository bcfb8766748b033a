"""Runs the job as `mrlab run --on local` would, on all of its input, but within a time limit."""

from typing import NoReturn

from mrlab.engines.local import Conditions, LocalEngine
from mrlab.model.errors import MrlabError
from mrlab.model.failure import Failure
from mrlab.tools.check.bench import Bench, Crash, with_hash_seed
from mrlab.tools.check.sample import read_lines
from mrlab.tools.execution import diagnose
from mrlab.tools.prepare import Prepared
from mrlab.tools.runner import FailedStep, run_steps


class Crashed(MrlabError):
    """`failure` is None if it hangs."""

    def __init__(self, crash: Crash, failure: Failure | None) -> None:
        super().__init__("The job fails.")
        self.crash = crash
        self.failure = failure


def run_whole(prepared: Prepared, bench: Bench, seconds: float) -> list[bytes]:
    with LocalEngine(conditions=dict.fromkeys(bench.steps, Conditions(seconds=seconds))) as engine:

        def on_failure(failed: FailedStep) -> NoReturn:
            crash = Crash(failed.number, failed.incident)
            raise Crashed(crash, None if crash.hangs else diagnose(failed, prepared, engine))

        steps = [with_hash_seed(step, 0) for step in bench.steps.values()]
        result = run_steps(steps, engine.load(prepared.files), engine, on_failure=on_failure)
        return [line.rstrip(b"\r\n") for part in result.parts for line in read_lines(part)]
