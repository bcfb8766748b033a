"""`mrlab list` and `mrlab new`."""

import shlex
from pathlib import Path
from typing import Annotated, Literal

import typer

from mrlab.cli import console
from mrlab.model.paths import own_command


def list_jobs() -> None:
    """List the bundled jobs."""
    from mrlab.model.jobfile import read_job_file
    from mrlab.tools.jobs import bundled_jobs

    jobs = bundled_jobs()
    for name, folder in jobs.items():
        console.answer(f"{name:{max(map(len, jobs))}}  {read_job_file(folder).description}")


def new(
    folder: Annotated[Path, typer.Argument(metavar="NAME", help="The folder to make.")],
    kind: Annotated[Literal["streaming", "mrjob", "java"], typer.Option(help="How the job is written.")] = "streaming",
) -> None:
    """Start a job of your own, with a sample and its expected output."""
    from mrlab.tools.scaffold import new_job

    names = new_job(folder, kind)
    job = shlex.quote(folder.as_posix() if folder.is_absolute() else f"./{folder.as_posix()}")
    console.say(f"Made {folder}: {', '.join(names)}. Next:")
    console.answer(f"{own_command()} run {job}")
    if kind != "java":
        console.say(f"When you have changed it, `{own_command()} check {job}` looks for bugs that one run hides.")


def register(app: typer.Typer) -> None:
    app.command("list")(list_jobs)
    app.command()(new)
