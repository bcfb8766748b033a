"""The `mrlab logs` command."""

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
    """Show a job's debug output: its tasks' standard error, and what its Java code printed."""
    from mrlab.running.history import application_logs, latest_logs

    run = application_logs(application, on) if application else latest_logs(on)
    for step in run.steps:
        name = ", ".join(filter(None, [run.job or "A job", step.title]))
        console.print_status(
            f"{name}, on {run.engine}" + (f" ({step.application})" if step.application else ""), bold=True
        )
        for log in step.logs:
            console.print_result(f"== {log.task} ==", bold=True)
            console.print_result(log.text.rstrip("\n"))
        if not step.logs:
            console.print_status(
                "Its tasks wrote nothing to standard error. In Python: print(…, file=sys.stderr). "
                "In Java: System.out.println(…)"
            )
