"""Turns an mrjob script into the streaming steps that mrjob itself would give to Hadoop."""

import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import msgspec

from mrlab.model.errors import UsageError
from mrlab.model.failure import Ending, Incident, StepFailed
from mrlab.model.job import REDUCES, Shipment, StreamingStep
from mrlab.model.words import join_command

PROBE = Path(__file__).with_name("mrjob_probe.py")
PROBE_SECONDS = 60


class _Upload(msgspec.Struct):
    path: str
    name: str | None


class _Stage(msgspec.Struct):
    """A mapper, combiner or reducer: a command, or else the script itself."""

    command: str | None = None
    pre_filter: str | None = None


class _Step(msgspec.Struct):
    type: str
    jobconf: dict[str, str]
    mapper: _Stage | None = None
    combiner: _Stage | None = None
    reducer: _Stage | None = None
    input_manifest: bool = False


class _Plan(msgspec.Struct):
    refusal: str | None = None
    steps: list[_Step] = []
    arguments: list[str | _Upload] = []
    files: list[_Upload] = []
    archives: list[_Upload] = []
    libjars: list[str] = []
    environment: dict[str, str] = {}
    partitioner: str | None = None
    input_format: str | None = None
    output_format: str | None = None


def mrjob_steps(script: Path, arguments: Sequence[str]) -> tuple[StreamingStep, ...]:
    """The steps ship the script, its FILES, DIRS and ARCHIVES, and the files that its options name."""
    script = script.absolute()
    plan = _ask(script, arguments)
    _refuse_what_is_not_streaming(script, plan)

    files = [Shipment(script, script.name), *(_shipment(script, upload) for upload in plan.files)]
    archives = tuple(_shipment(script, upload) for upload in plan.archives)
    task_arguments = []
    for argument in plan.arguments:
        if isinstance(argument, _Upload):
            files.append(_under_a_free_name(_shipment(script, argument), script.parent, files))
        task_arguments.append(argument if isinstance(argument, str) else files[-1].name)

    def command(number: int, role: str, stage: _Stage | None) -> str | None:
        if stage is None:
            return None
        if stage.command:
            return join_command(shlex.split(stage.command))
        words = ["python3", script.name, f"--step-num={number}", f"--{role}", *task_arguments]
        return join_command(["sh", "-c", f"{stage.pre_filter} | {shlex.join(words)}"] if stage.pre_filter else words)

    steps = []
    for number, step in enumerate(plan.steps):
        properties = step.jobconf if step.reducer else {REDUCES: "0", **step.jobconf}
        formats = {
            "-inputformat": plan.input_format if number == 0 else None,
            "-outputformat": plan.output_format if number == len(plan.steps) - 1 else None,
        }
        steps.append(
            StreamingStep(
                mapper=command(number, "mapper", step.mapper) or "cat",
                combiner=command(number, "combiner", step.combiner),
                reducer=command(number, "reducer", step.reducer),
                partitioner=plan.partitioner,
                properties=properties,
                fixed_reducers=REDUCES in properties,
                files=tuple(dict.fromkeys(files)),
                archives=archives,
                libjars=tuple(_find(script, jar) for jar in plan.libjars),
                environment=plan.environment,
                options={option: value for option, value in formats.items() if value},
            )
        )
    return tuple(steps)


def _ask(script: Path, arguments: Sequence[str]) -> _Plan:
    with tempfile.TemporaryDirectory(prefix="mrlab-") as scratch:
        answer = Path(scratch, "plan.json")
        try:
            probe = subprocess.run(
                [sys.executable, "-B", "-P", PROBE, answer, script, *arguments],
                cwd=script.parent,  # as in a task, the script finds its neighbours by their bare names
                # mrjob imports distutils, and setuptools' stand-in for it would double the wait.
                env={**os.environ, "PYTHONUTF8": "1", "SETUPTOOLS_USE_DISTUTILS": "stdlib"},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=PROBE_SECONDS,
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise UsageError(
                f"{script.name} did not reach its job's run() in {PROBE_SECONDS} seconds.",
                "Every task starts the script again, so move slow work into mapper_init or reducer_init.",
            ) from None
        if probe.returncode:
            raise StepFailed(Incident(ending=Ending.EXIT_CODE, exit_code=probe.returncode, stderr=probe.stderr))
        if answer.exists():
            plan = msgspec.json.decode(answer.read_bytes(), type=_Plan)
        elif {"-h", "--help"} & set(arguments):
            raise UsageError(f"{script.name} printed its help, and nothing was run.", probe.stdout)
        else:
            raise UsageError(
                f"{script.name} ended without starting an mrjob job.",
                'End it with `if __name__ == "__main__": YourJob.run()`.',
            )
    if plan.refusal:
        raise UsageError(f"{script.name}: {plan.refusal}.", "Put --help after the -- to see the script's options.")
    return plan


def _refuse_what_is_not_streaming(script: Path, plan: _Plan) -> None:
    if not plan.steps:
        raise UsageError(f"{script.name} has no steps.", "Give its job a mapper, a reducer or a steps() method.")
    for number, step in enumerate(plan.steps, 1):
        if step.type != "streaming" or step.input_manifest:
            kind = "mapper_raw" if step.input_manifest else step.type
            raise UsageError(
                f"Step {number} of {script.name} is a {kind} step, and mrlab runs only mrjob's line-by-line steps.",
                f"Use one of mrjob's own runners: python3 {script.name} -r RUNNER INPUT",
            )


def _find(script: Path, name: str) -> Path:
    for folder in (Path.cwd(), script.parent):
        if (path := folder / Path(os.path.expandvars(name)).expanduser()).exists():
            return path
    raise UsageError(f"{script.name} needs {name}, which does not exist on this machine.")


def _shipment(script: Path, upload: _Upload) -> Shipment:
    path = _find(script, upload.path)
    return Shipment(path, upload.name or path.name)


def _under_a_free_name(shipment: Shipment, folder: Path, others: Sequence[Shipment]) -> Shipment:
    """The job's folder is shipped too, and must not hide an option's file of the same name."""
    taken = {path.name: path for path in folder.iterdir()} | {other.name: other.path for other in others}
    name = shipment.name
    while name in taken and taken[name].resolve() != shipment.path.resolve():
        name = f"option-{name}"
    return Shipment(shipment.path, name)
