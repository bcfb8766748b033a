"""The `mrlab learn` command."""

from typing import Annotated, Literal

import typer

from mrlab.model.errors import UsageError


def learn(
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="An exercise, or the folder of a teacher's assignment.")
    ] = None,
    kind: Annotated[
        Literal["streaming", "mrjob", "java"] | None,
        typer.Option(help="How you will write the job. The default is streaming."),
    ] = None,
    watch: Annotated[bool, typer.Option("--watch", help="Mark the work again at each save.")] = False,
    hint: Annotated[bool, typer.Option("--hint", help="Show the next hint.")] = False,
    seed: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="Repeat the input of an earlier marking.")
    ] = None,
) -> None:
    """List the exercises, start one in ./NAME, or mark your work on it."""
    from mrlab.cli import learn_screens

    if name is None:
        if kind or watch or hint or seed is not None:
            raise UsageError("The options are for one exercise.", "Name it after `learn`.")
        learn_screens.list_exercises()
    elif not learn_screens.work_on(name, kind, seed, watch=watch, hint=hint):
        raise typer.Exit(1)
