"""The `mrlab check` command."""

from pathlib import Path
from typing import Annotated

import typer

from mrlab.cli import console
from mrlab.cli import options as shared
from mrlab.cli.progress import ProgressPrinter


def check(
    context: typer.Context,
    job: shared.JobName,
    inputs: shared.Inputs = None,
    expect: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The right result. The default is the job's expected.txt.")
    ] = None,
    ordered: Annotated[bool, typer.Option("--ordered", help="The order of the rows is a part of the result.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the report as JSON.")] = False,
    reducers: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="The number that you will run with. Others are tried too.")
    ] = None,
    properties: shared.Properties = None,
    encoding: shared.Encoding = None,
    skip_lines: shared.SkipLines = None,
    quoted_line_breaks: shared.LineBreaks = None,
    mapper: shared.Mapper = None,
    combiner: shared.Combiner = None,
    reducer: shared.Reducer = None,
    main: shared.Main = None,
    files: shared.Files = None,
    env: shared.Env = None,
    sample: Annotated[int, typer.Option(min=2, metavar="N", help="Check larger input on this many lines.")] = 2000,
    timeout: Annotated[
        float, typer.Option(min=0.1, max=86400, metavar="SECONDS", help="A step that takes longer hangs.")
    ] = 10,
    replay: Annotated[str | None, typer.Option(metavar="TRIAL", help="Run only this trial, from a finding.")] = None,
    lines: Annotated[str | None, typer.Option(metavar="3,7-9", help="Use only these lines of the input.")] = None,
) -> None:
    """Find the bugs that a pipe test hides. Arguments after -- go to the job.

    Runs the job on this machine under everything that Hadoop is free to vary, and shows where its result changes.
    """
    from mrlab import checking
    from mrlab.cli.check_report import show_report

    request = shared.make_request(context)
    options = checking.Options(
        expect=expect, ordered=ordered, sample=sample, timeout=timeout, replay=replay, lines=lines
    )
    with ProgressPrinter() as progress_printer:
        report = checking.check_job(request, options, progress_printer)
    if as_json:
        console.print_bytes(report.as_json())
    else:
        show_report(report)
    raise typer.Exit(0 if report.passed else 1)
