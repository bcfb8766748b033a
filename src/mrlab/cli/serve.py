"""The `mrlab serve` command."""

from pathlib import Path
from typing import Annotated
from urllib.parse import urlencode

import typer

from mrlab.cli import console
from mrlab.cli.options import Encoding
from mrlab.text import counted


def serve(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A file of recommendations, or a job's output folder.")],
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port on 127.0.0.1. 0 takes a free one.")] = 9999,
    encoding: Encoding = None,
    skip_lines: Annotated[int, typer.Option(min=0, metavar="N", help="Drop the first N lines of each file.")] = 0,
) -> None:
    """Serve recommendations: /?userid=NAME gives that user's items."""
    from mrlab import serving as service

    recommendations = service.load_recommendations(file, encoding, skip_lines)

    def announce(address: str) -> None:
        example = urlencode({"userid": next(iter(recommendations), "NAME")})
        console.print_status(f"Serving {counted(len(recommendations), 'user')}. Ctrl-C stops the service.")
        console.print_status(f"Try {address}/?{example}", bold=True)

    service.serve(recommendations, port, announce)
