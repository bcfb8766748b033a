"""Turns an mrjob script into the streaming steps that mrjob itself would give to Hadoop."""

import json
import posixpath
import shlex
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import msgspec

from mrlab.engines.python_here import RunPython
from mrlab.loading.mrjob_conf import MrjobConf, expanded
from mrlab.loading.mrjob_probe import PLAN_MARK
from mrlab.loading.shipping import JobFiles
from mrlab.loading.whole_files import LIST_FORMAT, RAW_MAPPER
from mrlab.model.errors import UsageError
from mrlab.model.failure import Ending, Incident, StepFailed
from mrlab.model.job import REDUCES, ShippedFile, StreamingStep
from mrlab.streaming_rules.commands import join_command
from mrlab.streaming_rules.listing import is_remote

_PROBE = ShippedFile(Path(__file__).with_name("mrjob_probe.py"), "mrlab_probe.py")
_PROBE_SECONDS = 60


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
    # This was the script's folder where the probe ran, with a separator at its end.
    folder: str
    refusal: str | None = None
    steps: list[_Step] = []
    arguments: list[str | _Upload] = []
    files: list[str] = []
    archives: list[str] = []
    libjars: list[str] = []
    environment: dict[str, str] = {}
    partitioner: str | None = None
    input_format: str | None = None
    output_format: str | None = None


def mrjob_steps(
    name: str, arguments: Sequence[str], conf: MrjobConf, job_files: JobFiles, base: StreamingStep, run: RunPython
) -> list[StreamingStep]:
    """Returns the steps of the script that is shipped as `name`. `base` has the files and packages of the whole job.

    The steps ship the script's FILES, DIRS and ARCHIVES, and the files that its options name.
    """
    script = job_files.originals[name]
    configured = {variable: str(value) for variable, value in conf.cmdenv.items() if value is not None}
    plan = _ask(name, arguments, conf, replace(base, environment={**configured, **base.environment}), run)
    _refuse_what_is_not_streaming(script, plan)

    uploads = _Uploads(script, plan.folder, job_files)
    uploads.files[script.name] = job_files.for_one_step(script, script.name)
    for file in (*conf.upload_files, *conf.upload_dirs, *plan.files):
        uploads.add(file)
    if libraries := [uploads.add(file) for file in conf.py_files]:
        configured["PYTHONPATH"] = ":".join([*libraries, configured.get("PYTHONPATH", ".")])
    task_arguments = [word if isinstance(word, str) else uploads.add_for_option(word) for word in plan.arguments]
    archives = tuple(uploads.archive(archive) for archive in (*conf.upload_archives, *plan.archives))

    def command(number: int, role: str, stage: _Stage | None, raw: bool = False) -> str | None:
        if stage is None:
            return None
        if stage.command:
            return join_command(shlex.split(stage.command))
        python = ["python3", RAW_MAPPER.name] if raw else ["python3"]
        words = [*python, script.name, f"--step-num={number}", f"--{role}", *task_arguments]
        return join_command(["sh", "-c", f"{stage.pre_filter} | {shlex.join(words)}"] if stage.pre_filter else words)

    steps = []
    for number, step in enumerate(plan.steps):
        properties = step.jobconf if step.reducer else {REDUCES: "0", **step.jobconf}
        input_format = LIST_FORMAT if step.input_manifest else plan.input_format
        formats = {
            "-inputformat": input_format if number == 0 else None,
            "-outputformat": plan.output_format if number == len(plan.steps) - 1 else None,
        }
        steps.append(
            StreamingStep(
                mapper=command(number, "mapper", step.mapper, step.input_manifest) or "cat",
                combiner=command(number, "combiner", step.combiner),
                reducer=command(number, "reducer", step.reducer),
                partitioner=plan.partitioner,
                properties=properties,
                fixed_reducers=REDUCES in properties,
                files=(*uploads.files.values(), *([RAW_MAPPER] if step.input_manifest else [])),
                remote_files=uploads.remote_files,
                archives=archives,
                libjars=tuple(uploads.find(jar) for jar in (*conf.libjars, *plan.libjars)),
                environment={**configured, **plan.environment},
                options={option: value for option, value in formats.items() if value},
            )
        )
    return steps


def _ask(name: str, arguments: Sequence[str], conf: MrjobConf, base: StreamingStep, run: RunPython) -> _Plan:
    # mrjob imports distutils, and setuptools' replacement for it would double the wait.
    environment = {**base.environment, "SETUPTOOLS_USE_DISTUTILS": "stdlib"}
    step = replace(base, files=(*base.files, _PROBE), environment=environment)
    probe = run(step, ["-B", _PROBE.name, json.dumps(conf.jobconf), name, *arguments], _PROBE_SECONDS)
    if probe.status is None:
        raise UsageError(
            f"{name} did not reach its job's run() in {_PROBE_SECONDS} seconds.",
            "Every task starts the script again, so move slow work into mapper_init or reducer_init.",
        )
    if probe.status:
        raise StepFailed(Incident(ending=Ending.EXIT_CODE, exit_code=probe.status, stderr=probe.stderr))
    _, answered, answer = probe.stdout.rpartition(PLAN_MARK)
    if not answered and {"-h", "--help"} & set(arguments):
        raise UsageError(f"{name} printed its help, and nothing was run.", probe.stdout)
    if not answered:
        raise UsageError(
            f"{name} ended without starting an mrjob job.", 'End it with `if __name__ == "__main__": YourJob.run()`.'
        )
    plan = msgspec.json.decode(answer, type=_Plan)
    if plan.refusal:
        raise UsageError(f"{name}: {plan.refusal}.", "Put --help after the -- to see the script's options.")
    return plan


def _refuse_what_is_not_streaming(script: Path, plan: _Plan) -> None:
    if not plan.steps:
        raise UsageError(f"{script.name} has no steps.", "Give its job a mapper, a reducer or a steps() method.")
    for number, step in enumerate(plan.steps, 1):
        if step.type != "streaming":
            raise UsageError(
                f"Step {number} of {script.name} is a {step.type} step, and mrlab runs only mrjob's streaming steps.",
                f"Use one of mrjob's own runners: python3 {script.name} -r RUNNER INPUT",
            )


class _Uploads:
    """Finds on this machine the files that a script asked for where the probe ran."""

    def __init__(self, script: Path, probed_folder: str, job_files: JobFiles) -> None:
        self._script, self._probed_folder, self._job_files = script, probed_folder, job_files
        self.files: dict[str, ShippedFile] = {}
        self.remote_files: dict[str, str] = {}

    def add(self, upload: str) -> str:
        """Ships PATH or PATH#NAME, and returns its name in a task's folder."""
        path, _, name = upload.partition("#")
        name = name or self._base_name(path)
        if is_remote(address := path.removeprefix(self._probed_folder)):
            self.remote_files[name] = address
        else:
            self.files[name] = self._job_files.for_one_step(self.find(path), name)
        return name

    def add_for_option(self, upload: _Upload) -> str:
        """Renames an option's file if another file that is shipped has its name."""
        name = upload.name or self._base_name(upload.path)
        if name == upload.path and name in self._job_files.originals and name not in self.files:
            return name
        while name in self.files or name in self.remote_files or not self._job_files.is_free(name):
            name = f"option-{name}"
        return self.add(f"{upload.path}#{name}")

    def archive(self, upload: str) -> ShippedFile:
        path, _, name = upload.partition("#")
        return ShippedFile(self.find(path), name or self._base_name(path))

    def find(self, name: str) -> Path:
        typed = name.removeprefix(self._probed_folder)
        if is_remote(typed):
            raise UsageError(
                f"{self._script.name} asks for {typed}, and mrlab ships archives and jars only from this machine.",
                "Fetch it with `hadoop fs -get`, and name the copy.",
            )
        beside = self._script.parent / expanded(typed)
        shipped = self._job_files.originals.get(typed)
        for path in (shipped, expanded(typed).absolute(), beside) if typed == name else (beside, shipped):
            if path and path.exists():
                return path
        raise UsageError(f"{self._script.name} needs {typed}, which does not exist on this machine.")

    def _base_name(self, path: str) -> str:
        return posixpath.basename(path.rstrip("/")) if is_remote(path) else expanded(path).name
