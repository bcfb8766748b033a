"""From what the user asked for to steps and files that an engine can take."""

import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from mrlab.engines.base import Watcher
from mrlab.model.errors import UsageError
from mrlab.model.failure import JobFailed, StepFailed
from mrlab.model.job import REDUCES, Job, Step, StreamingStep
from mrlab.model.jobfile import JOB_FILE, JobFile, read_job_file
from mrlab.model.listing import list_input, list_paths
from mrlab.model.paths import own_command
from mrlab.model.properties import canonical
from mrlab.model.streaming_args import StreamingCommand
from mrlab.tools.inputs import InputFile, as_utf8, save_pipe
from mrlab.tools.jobs import find_job
from mrlab.tools.shipping import Cargo
from mrlab.tools.steps import make_steps, with_properties
from mrlab.tools.syntax import check_scripts, check_steps

_REMOTE = re.compile(r"[a-z][a-z0-9]+://")


@dataclass(frozen=True, kw_only=True)
class Request:
    job: str | Path
    inputs: Sequence[str | Path] = ()
    reducers: int | None = None
    properties: Mapping[str, str] = field(default_factory=dict)
    arguments: Sequence[str] = ()
    encoding: str | None = None
    skip_lines: int = 0


@dataclass(frozen=True, kw_only=True)
class Prepared:
    job: Job
    inputs: tuple[InputFile, ...]
    # Input that lies on the cluster already, such as hdfs:///logs.
    remote_inputs: tuple[str, ...] = ()
    # From each shipped file's path in a task's folder to the user's own file.
    originals: Mapping[str, Path]
    requirements: Path | None = None
    uses_mrjob: bool = False
    # Holds the files that had to be rewritten. A streaming command line has none: its bytes pass untouched.
    scratch: Path | None = None

    @property
    def is_job_folder(self) -> bool:
        return self.scratch is not None

    @property
    def files(self) -> list[Path]:
        return [file.path for file in self.inputs]

    def local_steps(self, watcher: Watcher) -> list[Step]:
        """The steps for the local engine, with the job's packages installed."""
        if self.remote_inputs:
            raise UsageError(
                f"{self.remote_inputs[0]} lies on a cluster, and the local engine reads this machine's files.",
                f"Use `{own_command()} run` with --on lab or --on hadoop, or fetch it with `hadoop fs -get`.",
            )
        return [self.local_step(step, watcher) for step in self.job.steps]

    def local_step(self, step: Step, watcher: Watcher) -> Step:
        if self.uses_mrjob and isinstance(step, StreamingStep):
            # Where setuptools is installed, mrjob's `import distutils` would load all of it in each task.
            step = replace(step, environment={**step.environment, "SETUPTOOLS_USE_DISTUTILS": "stdlib"})
        if not self.requirements:
            return step
        from mrlab.tools.packages import with_local_packages

        return with_local_packages(step, self.requirements, watcher)


def is_remote(path: str | Path) -> bool:
    return isinstance(path, str) and bool(_REMOTE.match(path)) and not path.startswith("file:")


@contextmanager
def prepare(request: Request, watcher: Watcher) -> Iterator[Prepared]:
    """Raises `UsageError` or `JobFailed` for whatever can be known before a task starts."""
    folder = find_job(request.job, watcher)
    job_file = read_job_file(folder)
    sample = tuple(folder / name for name in job_file.input)
    remote = tuple(str(path) for path in request.inputs if is_remote(path))
    named = [Path(path) for path in request.inputs if not is_remote(path)] if request.inputs else list(sample)
    if not named and not remote:
        raise UsageError(
            f"{folder.name} has no sample input.", f'Name an input after the job, or put input = ["…"] in {JOB_FILE}.'
        )
    if remote and (request.encoding or request.skip_lines):
        raise UsageError(f"--encoding and --skip-lines rewrite local files, and {remote[0]} is read where it lies.")

    with tempfile.TemporaryDirectory(prefix="mrlab-", ignore_cleanup_errors=True) as temporary:
        scratch = Path(temporary)
        cargo = Cargo(folder, scratch / "shipped", watcher)
        cargo.add_folder([*named, *sample])
        steps = _steps(request, job_file, folder, cargo)
        named = [save_pipe(path, scratch / f"pipe{number}") for number, path in enumerate(named)]
        files = list_paths(named, steps[0].properties) if named else []
        requirements = folder / "requirements.txt"
        yield Prepared(
            job=Job(
                name=folder.name,
                folder=folder,
                steps=tuple(steps),
                description=job_file.description,
                sample=sample,
                ordered=job_file.ordered,
            ),
            inputs=tuple(as_utf8(files, scratch / "input", request.encoding, request.skip_lines)),
            remote_inputs=remote,
            originals=cargo.originals,
            requirements=requirements if requirements.is_file() else None,
            uses_mrjob=any(entry.mrjob for entry in job_file.step),
            scratch=scratch,
        )


def _steps(request: Request, job_file: JobFile, folder: Path, cargo: Cargo) -> list[Step]:
    for name in job_file.files:
        cargo.add_named(name)
    mrjob_scripts = [cargo.add(folder / e.mrjob) for e in job_file.step if e.mrjob and (folder / e.mrjob).is_file()]
    check_scripts(mrjob_scripts, cargo.shipments, cargo.originals)
    try:
        steps = make_steps(job_file.step, folder, cargo, request.arguments)
    except StepFailed as failed:  # an mrjob script crashed when it was asked for its steps
        from mrlab.tools.diagnosis import Scene, describe

        raise JobFailed(describe(failed.incident, Scene(originals=cargo.originals, job_folder=folder))) from None
    check_steps(steps, cargo.originals)

    properties = {canonical(name): value for name, value in request.properties.items()}
    if request.reducers is not None:
        properties[REDUCES] = str(request.reducers)
    if REDUCES in properties and all(step.fixed_reducers for step in steps):
        raise UsageError(
            f"Every step of {folder.name} states its number of reducers, so there is none to set.",
            "It is right for that number alone. Leave --reducers out.",
        )
    steps = [with_properties(step, properties) for step in steps]
    for step in steps:
        _ = step.reducers  # refuses a bad number before the first step runs
    return steps


def prepare_streaming(command: StreamingCommand, check_syntax: bool) -> Prepared:
    step = command.step
    local = [pattern for pattern in command.inputs if not is_remote(pattern)]
    originals = {
        "/".join([shipment.name, *path.relative_to(shipment.path).parts]): path
        for shipment in step.files
        for path in (shipment.path.rglob("*") if shipment.path.is_dir() else [shipment.path])
    }
    if check_syntax:
        check_steps([step], originals)
    return Prepared(
        job=Job(name="streaming", folder=Path.cwd(), steps=(step,)),
        inputs=tuple(InputFile(file, file) for file in (list_input(local, step.properties) if local else ())),
        remote_inputs=tuple(pattern for pattern in command.inputs if is_remote(pattern)),
        originals=originals,
    )
