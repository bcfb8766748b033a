"""`mrlab serve`."""

from pathlib import Path
from typing import Annotated
from urllib.parse import urlencode

import typer

from mrlab.cli import console


def register(app: typer.Typer) -> None:
    app.command()(serve)


def serve(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A file of recommendations, or a job's output folder.")],
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port on 127.0.0.1. 0 takes a free one.")] = 9999,
    encoding: Annotated[str | None, typer.Option(help="The file's encoding, if it is not UTF-8.")] = None,
    skip_lines: Annotated[int, typer.Option(min=0, metavar="N", help="Drop the first N lines of each file.")] = 0,
) -> None:
    """Serve recommendations: /?userid=NAME gives that user's items."""
    from mrlab.tools import serve as service

    recommendations = service.load_recommendations(file, encoding, skip_lines)

    def announce(address: str) -> None:
        users = len(recommendations)
        example = urlencode({"userid": next(iter(recommendations), "NAME")})
        console.say(f"Serving {users:,} {'user' if users == 1 else 'users'}. Ctrl-C stops the service.")
        console.say(f"Try {address}/?{example}", bold=True)

    service.serve(recommendations, port, announce)
