"""The `mrlab run` and `mrlab streaming` commands."""

import re
from pathlib import Path
from typing import Annotated

import typer

from mrlab.cli import console
from mrlab.cli import options as shared
from mrlab.cli.progress import ProgressPrinter
from mrlab.model.errors import UsageError
from mrlab.model.result import Result
from mrlab.paths import display_path


def run(
    context: typer.Context,
    job: shared.JobName,
    inputs: shared.Inputs = None,
    on: shared.On = None,
    reducers: shared.Reducers = None,
    properties: shared.Properties = None,
    output: Annotated[Path | None, typer.Option(metavar="DIR", help="Also keep the part files here.")] = None,
    encoding: shared.Encoding = None,
    skip_lines: shared.SkipLines = None,
    quoted_line_breaks: shared.LineBreaks = None,
    mapper: shared.Mapper = None,
    combiner: shared.Combiner = None,
    reducer: shared.Reducer = None,
    main: shared.Main = None,
    files: shared.Files = None,
    env: shared.Env = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print a script of plain hadoop commands.")] = False,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the result, the counters and the steps as JSON.")
    ] = False,
) -> None:
    """Run a job and print its result. Arguments after -- go to the job."""
    from mrlab.api import job_result, job_script

    request = shared.make_request(context)
    with ProgressPrinter() as progress_printer:
        if dry_run:
            if output or as_json:
                raise UsageError(
                    "--dry-run takes no --output or --json.", "The script prints the result: redirect that."
                )
            console.print_script(job_script(request, on, progress_printer))
            return
        with job_result(request, on, output, progress_printer) as result:
            if output:
                progress_printer.note(f"The part files are in {display_path(output)}")
            if as_json:
                console.print_bytes(_as_json(job, result))
            else:
                _print_parts(result)
            for loop in result.loops:
                progress_printer.loop_finished(loop)


def _print_parts(result: Result) -> None:
    """Where a job has named outputs, a heading on standard error says where each starts."""
    names = [re.sub(r"(-[mr])?-\d{5}\b.*", "", part.name) for part in result.parts]
    heading = "part" if set(names) == {"part"} else ""
    for name, text in zip(names, result.texts, strict=True):
        if name != heading and not _is_empty(text):
            heading = name
            console.print_status(f"== {name} ==", bold=True)
        console.print_files([text])


def _is_empty(part: Path) -> bool:
    from mrlab.streaming_rules.codecs import open_decompressed

    with open_decompressed(part) as file:
        return not file.read(1)


def _as_json(job: str, result: Result) -> bytes:
    """These fields are a public format."""
    import msgspec

    from mrlab.streaming_rules.codecs import open_decompressed

    lines: list[str] = []
    for part in result.texts:
        with open_decompressed(part) as file:
            lines += (line.removesuffix(b"\n").decode(errors="backslashreplace") for line in file)
    report = {
        "format": 1,
        "job": job,
        "lines": lines,
        "parts": [part.name for part in result.parts],
        "counters": result.counters,
        "steps": [
            {name: getattr(step, name) for name in ("number", "name", "round", "application", "counters")}
            for step in result.steps
        ],
        "loops": [
            {
                "first_step": each.loop.first,
                "last_step": each.loop.last,
                "rounds": each.rounds,
                "until_zero": each.loop.until_zero,
                "counter": each.counter,
                "converged": each.converged if each.loop.until_zero else None,
            }
            for each in result.loops
        ],
    }
    return msgspec.json.format(msgspec.json.encode(report)) + b"\n"


def streaming(context: typer.Context, on: shared.On = None) -> None:
    """Run Hadoop Streaming's own command line, with local paths.

    \b
    mrlab streaming -files m.py,r.py -input in -output out -mapper "python3 m.py" -reducer "python3 r.py"
    """
    from mrlab.api import streaming_result

    with ProgressPrinter() as progress_printer:
        parts = streaming_result(context.args, on, progress_printer).parts
        if parts:
            progress_printer.note(f"The part files are in {display_path(parts[0].parent)}")
