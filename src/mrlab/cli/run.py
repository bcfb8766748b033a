"""`mrlab run` and `mrlab streaming`."""

from pathlib import Path
from typing import Annotated

import typer

from mrlab.cli import console
from mrlab.cli.narrator import Narrator
from mrlab.cli.options import Encoding, Inputs, JobName, On, Properties, Reducers, SkipLines, make_request
from mrlab.model.errors import UsageError
from mrlab.model.paths import shown


def run(
    context: typer.Context,
    job: JobName,
    inputs: Inputs = None,
    on: On = None,
    reducers: Reducers = None,
    properties: Properties = None,
    output: Annotated[Path | None, typer.Option(metavar="DIR", help="Also keep the part files here.")] = None,
    encoding: Encoding = None,
    skip_lines: SkipLines = 0,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print a script of plain hadoop commands.")] = False,
) -> None:
    """Run a job and print its result. Arguments after -- go to the job."""
    from mrlab.tools.api import job_result, job_script

    request = make_request(context, job, inputs, reducers, properties, encoding, skip_lines)
    with Narrator() as narrator:
        if dry_run:
            if output:
                raise UsageError("--dry-run takes no --output.", "The script prints the result: redirect that.")
            console.answer_bytes(job_script(request, on, narrator).encode(errors="surrogateescape"))
            return
        with job_result(request, on, output, narrator) as result:
            if output:
                narrator.note(f"The part files are in {shown(output)}")
            console.answer_files(result.parts)


def streaming(context: typer.Context, on: On = None) -> None:
    """Run Hadoop Streaming's own command line, with local paths.

    \b
    mrlab streaming -files m.py,r.py -input in -output out -mapper "python3 m.py" -reducer "python3 r.py"
    """
    from mrlab.tools.api import streaming_result

    with Narrator() as narrator:
        parts = streaming_result(context.args, on, narrator).parts
        if parts:
            narrator.note(f"The part files are in {shown(parts[0].parent)}")


def register(app: typer.Typer) -> None:
    app.command()(run)
    hadoops_own = {"ignore_unknown_options": True, "allow_extra_args": True}
    app.command(context_settings=hadoops_own, options_metavar="[--on PLACE] ARGS...")(streaming)
