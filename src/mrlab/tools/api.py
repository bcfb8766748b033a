"""`mrlab run` and `mrlab streaming`, for the command line and for Python programs alike."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from mrlab.engines.base import Watcher
from mrlab.model.errors import MrlabError, UsageError
from mrlab.model.failure import JobFailed
from mrlab.model.jobfile import flat_properties
from mrlab.model.result import Counters, Result, StepReport
from mrlab.model.streaming_args import parse_streaming
from mrlab.tools.execution import execute
from mrlab.tools.output import check_output, existing_output, write_output
from mrlab.tools.places import choose_place, stated_place
from mrlab.tools.prepare import Request, is_remote, prepare, prepare_streaming

if TYPE_CHECKING:
    from mrlab.engines.cluster import Lab

__all__ = ["JobFailed", "MrlabError", "Outcome", "UsageError", "Watcher", "run", "streaming"]

StrPath = str | os.PathLike[str]


@dataclass(frozen=True)
class Outcome:
    """A job's result, in memory."""

    # By the file's name, in order.
    parts: Mapping[str, bytes]
    # The sum over all steps: counters["Map-Reduce Framework"]["Map input records"].
    counters: Counters
    steps: tuple[StepReport, ...]

    @property
    def text(self) -> str:
        return b"".join(self.parts.values()).decode(errors="surrogateescape")

    @property
    def lines(self) -> list[str]:
        # Not splitlines, which also cuts at characters that Hadoop keeps inside a line.
        return self.text.removesuffix("\n").split("\n") if self.text else []

    @property
    def applications(self) -> list[str]:
        return [step.application for step in self.steps if step.application]


def run(
    job: StrPath,
    inputs: StrPath | Sequence[StrPath] = (),
    *,
    on: str | None = None,
    reducers: int | None = None,
    properties: Mapping[str, object] | None = None,
    arguments: Sequence[str] = (),
    output: StrPath | None = None,
    encoding: str | None = None,
    skip_lines: int = 0,
    lab: "Lab | None" = None,
    watcher: Watcher | None = None,
) -> Outcome:
    """Runs a bundled job or a job folder. Raises `JobFailed` with the cause, or another `MrlabError`."""
    request = Request(
        job=job if isinstance(job, str) else Path(job),
        inputs=[os.fspath(path) for path in ([inputs] if isinstance(inputs, str | os.PathLike) else inputs)],
        reducers=reducers,
        properties=flat_properties(properties or {}),
        arguments=arguments,
        encoding=encoding,
        skip_lines=skip_lines,
    )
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


@contextmanager
def job_result(
    request: Request, on: str | None, output: Path | None, watcher: Watcher, lab: "Lab | None" = None
) -> Iterator[Result]:
    """Without `output`, the part files last as long as the context."""
    place = choose_place(on, watcher)
    with prepare(request, watcher) as prepared:
        if output:
            named = [Path(path) for path in request.inputs if not is_remote(path)] or prepared.job.sample
            check_output(output, [*named, *(file.original for file in prepared.inputs if file.original)])
        with execute(prepared, place, watcher, lab) as result:
            if output:
                result = replace(result, parts=tuple(write_output(result.parts, output, replaceable=True)))
            yield result


def streaming_result(args: Sequence[str], on: str | None, watcher: Watcher, lab: "Lab | None" = None) -> Result:
    command = parse_streaming(args)
    if is_remote(command.output):
        raise UsageError(f"-output must be a local folder, not {command.output}.", "mrlab fetches the result for you.")
    output = Path(command.output.removeprefix("file://").removeprefix("file:"))
    if os.path.lexists(output):
        raise existing_output(output)
    place = choose_place(on, watcher)
    # Another cluster's `python` may be of any version.
    with execute(prepare_streaming(command, check_syntax=place != "hadoop"), place, watcher, lab) as result:
        marks = command.step.properties.get("mapreduce.fileoutputcommitter.marksuccessfuljobs", "").lower() != "false"
        return replace(result, parts=tuple(write_output(result.parts, output, replaceable=False, mark_success=marks)))


def job_script(request: Request, on: str | None, watcher: Watcher) -> str:
    """For `--dry-run`."""
    from mrlab.engines.hadoop.builds import Packages
    from mrlab.engines.hadoop.script import ScriptWriter

    with prepare(request, watcher) as prepared:
        assert prepared.scratch
        packages = Packages(prepared.requirements, mrjob=prepared.uses_mrjob and stated_place(on) != "lab")
        return ScriptWriter(prepared.job, packages, prepared.scratch).write(prepared.files, prepared.remote_inputs)


def _in_memory(result: Result) -> Outcome:
    return Outcome({part.name: part.read_bytes() for part in result.parts}, result.counters, result.steps)
