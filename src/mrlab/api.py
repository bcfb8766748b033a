"""The Python API. The command line calls the same functions."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from mrlab.engines.registry import ENGINES, choose_engine, stated_engine
from mrlab.loading.layouts import find_layout
from mrlab.loading.loader import load_job, load_streaming_job
from mrlab.loading.request import Inputs, JobOptions, Request, StrPath
from mrlab.model.errors import MrlabError, UsageError
from mrlab.model.failure import JobFailed
from mrlab.model.result import Counters, LoopReport, Result, StepReport
from mrlab.running.output import check_output, existing_output, read_decompressed, write_output
from mrlab.running.run import run_job
from mrlab.streaming_rules.arguments import parse_streaming
from mrlab.streaming_rules.listing import is_remote
from mrlab.watcher import Watcher

if TYPE_CHECKING:
    from mrlab.checking import Report
    from mrlab.course.reports.gradebook import Gradebook
    from mrlab.lab import Lab

__all__ = [
    "JobFailed",
    "MrlabError",
    "Outcome",
    "UsageError",
    "Watcher",
    "check",
    "explain",
    "grade",
    "run",
    "streaming",
]


@dataclass(frozen=True)
class Outcome:
    """A job's result, in memory."""

    # The part files are in order, by name.
    parts: Mapping[str, bytes]
    # These add up all steps, as in counters["Map-Reduce Framework"]["Map input records"].
    counters: Counters
    # A step in a loop has a report for each round.
    steps: tuple[StepReport, ...]
    loops: tuple[LoopReport, ...] = ()
    # This is all the parts as text, also where they are compressed or SequenceFiles.
    text: str = ""

    @property
    def lines(self) -> list[str]:
        # `splitlines` would also cut at characters that Hadoop keeps inside a line.
        return self.text.removesuffix("\n").split("\n") if self.text else []

    @property
    def applications(self) -> list[str]:
        return [step.application for step in self.steps if step.application]


def run(
    job: StrPath,
    inputs: Inputs = (),
    *,
    on: str | None = None,
    output: StrPath | None = None,
    lab: "Lab | None" = None,
    watcher: Watcher | None = None,
    **options: Unpack[JobOptions],
) -> Outcome:
    """Runs a bundled job, a folder or an mrjob script. Raises `JobFailed` with the cause, or another `MrlabError`."""
    request = Request.from_api(job, inputs, options)
    folder = None if output is None else Path(output)
    with job_result(request, "lab" if lab and not on else on, folder, watcher or Watcher(), lab) as result:
        return _in_memory(result)


def streaming(
    args: Sequence[StrPath], *, on: str | None = None, lab: "Lab | None" = None, watcher: Watcher | None = None
) -> Outcome:
    """Runs Hadoop Streaming's command line on local paths, and leaves the part files in `-output`."""
    return _in_memory(
        streaming_result([os.fspath(word) for word in args], "lab" if lab and not on else on, watcher or Watcher(), lab)
    )


def check(
    job: StrPath,
    inputs: Inputs = (),
    *,
    expect: StrPath | None = None,
    ordered: bool = False,
    sample: int = 2000,
    timeout: float = 10,
    watcher: Watcher | None = None,
    **options: Unpack[JobOptions],
) -> "Report":
    """Looks for the bugs that a pipe test hides. The report has the fields of `mrlab check --json`."""
    from mrlab.checking import Options, check_job

    chosen = Options(expect=None if expect is None else Path(expect), ordered=ordered, sample=sample, timeout=timeout)
    return check_job(Request.from_api(job, inputs, options), chosen, watcher)


def explain(
    job: StrPath,
    inputs: Inputs = (),
    *,
    output: StrPath | None = None,
    keys: Sequence[str] = (),
    watcher: Watcher | None = None,
    **options: Unpack[JobOptions],
) -> Path:
    """Runs a job with no cluster, draws the run, and returns the page's path. It opens no browser."""
    from mrlab.explaining.run import explain_job

    page = None if output is None else Path(output)
    return explain_job(Request.from_api(job, inputs, options), page, watcher or Watcher(), keys)


def grade(
    assignment: StrPath,
    submissions: StrPath,
    *,
    output: StrPath,
    seed: int | None = None,
    worksheet: StrPath | None = None,
    watcher: Watcher | None = None,
) -> "Gradebook":
    """Marks a class's folder or zip in Docker, writes the reports to `output`, and returns the grades."""
    from mrlab.course.assignment import find_assignment
    from mrlab.course.grading import grade_class

    return grade_class(
        find_assignment(os.fspath(assignment)),
        Path(submissions),
        Path(output),
        seed=seed,
        worksheet=None if worksheet is None else Path(worksheet),
        watcher=watcher or Watcher(),
    )


@contextmanager
def job_result(
    request: Request, on: str | None, output: Path | None, watcher: Watcher, lab: "Lab | None" = None
) -> Iterator[Result]:
    """Runs a job and yields its result. Without `output`, the part files last only as long as the context."""
    layout = find_layout(request, watcher)
    kind = choose_engine(on, watcher, lab)
    with kind.create(watcher, lab) as engine, load_job(request, watcher, layout, engine.run_python) as job:
        if output:
            check_output(output, [*job.input_paths, *(file.original for file in job.input_files)])
        result = run_job(job, engine, remember_as=kind.name)
        if output:
            result = replace(result, parts=tuple(write_output(result.parts, output, replaceable=True)))
        yield replace(result, copies_as_text={part: engine.as_text(part) for part in result.parts})


def streaming_result(args: Sequence[str], on: str | None, watcher: Watcher, lab: "Lab | None" = None) -> Result:
    command = parse_streaming(args)
    if is_remote(command.output):
        raise UsageError(f"-output must be a local folder, not {command.output}.", "mrlab fetches the result for you.")
    output = Path(command.output.removeprefix("file://").removeprefix("file:"))
    if os.path.lexists(output):
        raise existing_output(output)
    kind = choose_engine(on, watcher, lab)
    with kind.create(watcher, lab) as engine:
        result = run_job(load_streaming_job(command, check_syntax=kind.has_python_3), engine, remember_as=kind.name)
        marks = command.step.properties.get("mapreduce.fileoutputcommitter.marksuccessfuljobs", "").lower() != "false"
        return replace(result, parts=tuple(write_output(result.parts, output, replaceable=False, mark_success=marks)))


def job_script(request: Request, on: str | None, watcher: Watcher) -> str:
    """Returns the shell script that `--dry-run` prints."""
    from mrlab.engines.dry_run import DryRunEngine

    for_lab = stated_engine(on) == "lab"
    with (
        # An mrjob script must run once even now. If the job is for the lab, that happens there.
        ENGINES["lab" if for_lab else "local"].create(watcher, None) as target,
        load_job(request, watcher, run_python=target.run_python) as job,
        DryRunEngine(has_mrjob=for_lab) as engine,
    ):
        run_job(job, engine)
        return engine.script


def _in_memory(result: Result) -> Outcome:
    parts = {part.name: part.read_bytes() for part in result.parts}
    text = b"".join(map(read_decompressed, result.texts)).decode(errors="surrogateescape")
    return Outcome(parts, result.counters, result.steps, result.loops, text)
