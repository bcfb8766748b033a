"""The `mrlab explain` command."""

from pathlib import Path
from typing import Annotated

import typer

from mrlab.cli import console
from mrlab.cli import options as shared
from mrlab.cli.progress import ProgressPrinter
from mrlab.paths import display_path

Page = Annotated[Path | None, typer.Option(metavar="PAGE.html", help="The default is JOB-explained.html, here.")]
Keys = Annotated[
    list[str] | None, typer.Option("--key", metavar="KEY", help="Follow this key, however large the input. Repeatable.")
]


def explain(
    context: typer.Context,
    job: shared.JobName,
    inputs: shared.Inputs = None,
    output: Page = None,
    reducers: shared.Reducers = None,
    properties: shared.Properties = None,
    encoding: shared.Encoding = None,
    skip_lines: shared.SkipLines = None,
    quoted_line_breaks: shared.LineBreaks = None,
    main: shared.Main = None,
    mapper: shared.Mapper = None,
    combiner: shared.Combiner = None,
    reducer: shared.Reducer = None,
    files: shared.Files = None,
    env: shared.Env = None,
    keys: Keys = None,
    no_open: Annotated[bool, typer.Option("--no-open", help="Do not open the page in a browser.")] = False,
) -> None:
    """Run a job locally and draw the run on a page. Arguments after -- go to the job."""
    from mrlab.explaining import run
    from mrlab.explaining.browser import open_page

    request = shared.make_request(context)
    with ProgressPrinter() as progress_printer:
        page = run.explain_job(request, output, progress_printer, keys or ())
    console.print_result(display_path(page))
    if not no_open:
        open_page(page)
