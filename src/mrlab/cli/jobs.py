"""The `mrlab list` and `mrlab new` commands."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from mrlab.cli import console
from mrlab.paths import mrlab_command


def list_jobs() -> None:
    """List the bundled jobs."""
    from mrlab.loading.discovery import bundled_jobs
    from mrlab.loading.jobfile import read_job_file

    jobs = bundled_jobs()
    for name, folder in jobs.items():
        console.print_result(f"{name:{max(map(len, jobs))}}  {read_job_file(folder).description}")


def new(
    folder: Annotated[Path, typer.Argument(metavar="NAME", help="The folder to make.")],
    kind: Annotated[
        Literal["streaming", "mrjob", "java", "assignment"],
        typer.Option(help="How the job is written, or `assignment` for a task to set a class."),
    ] = "streaming",
) -> None:
    """Start a job of your own, with a sample and its expected output."""
    from mrlab.loading.templates import new_job

    names = new_job(folder, kind)
    job = folder.as_posix() if folder.is_absolute() else f"./{folder.as_posix()}"
    console.print_status(f"Made {folder}: {', '.join(names)}. Next:")
    if kind == "assignment":
        console.print_result(mrlab_command("grade", job))
        console.print_status(
            f"That checks the assignment. `{mrlab_command('learn', job)}` shows it as a student sees it."
        )
        return
    console.print_result(mrlab_command("run", job))
    console.print_status(
        f"When you have changed it, `{mrlab_command('check', job)}` looks for bugs that one run hides."
    )
