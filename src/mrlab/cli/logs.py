"""`mrlab logs`."""

from typing import Annotated

import typer

from mrlab.cli import console
from mrlab.cli.options import On


def logs(
    application: Annotated[
        str | None, typer.Argument(help="A YARN application's id. The default is the latest job.")
    ] = None,
    on: On = None,
) -> None:
    """Show what a job's tasks wrote to standard error."""
    from mrlab.tools.logs import application_logs, latest_logs

    run = application_logs(application, on) if application else latest_logs(on)
    for number, step in enumerate(run.steps, 1):
        name = (run.job or "A job") + (f", step {number}" if len(run.steps) > 1 else "")
        console.say(f"{name}, on {run.place}" + (f" ({step.application})" if step.application else ""), bold=True)
        for log in step.logs:
            console.answer(f"== {log.task} ==", bold=True)
            console.answer(log.text.rstrip("\n"))
        if not step.logs:
            console.say("Its tasks wrote nothing to standard error. In Python: print(…, file=sys.stderr)")


def register(app: typer.Typer) -> None:
    app.command()(logs)
