"""`mrlab explain`."""

from pathlib import Path
from typing import Annotated

import typer

from mrlab.cli import console
from mrlab.cli.narrator import Narrator
from mrlab.cli.options import Encoding, Inputs, JobName, Properties, Reducers, SkipLines, make_request
from mrlab.model.paths import shown

Page = Annotated[Path | None, typer.Option(metavar="PAGE.html", help="The default is JOB-explained.html, here.")]
Keys = Annotated[
    list[str] | None, typer.Option("--key", metavar="KEY", help="Follow this key, however large the input. Repeatable.")
]


def explain(
    context: typer.Context,
    job: JobName,
    inputs: Inputs = None,
    output: Page = None,
    reducers: Reducers = None,
    properties: Properties = None,
    encoding: Encoding = None,
    skip_lines: SkipLines = 0,
    keys: Keys = None,
    no_open: Annotated[bool, typer.Option("--no-open", help="Do not open the page in a browser.")] = False,
) -> None:
    """Run a job locally and draw the run on a page. Arguments after -- go to the job."""
    from mrlab.tools.explain import run
    from mrlab.tools.explain.browser import open_page

    request = make_request(context, job, inputs, reducers, properties, encoding, skip_lines)
    with Narrator() as narrator:
        page = run.explain(request, output, narrator, keys or ())
    console.answer(shown(page))
    if not no_open:
        open_page(page)


def register(app: typer.Typer) -> None:
    app.command()(explain)
