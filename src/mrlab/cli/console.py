"""Everything that mrlab prints. The result goes to standard output, and all else to standard error."""

import re
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path

import typer

from mrlab.model.errors import MrlabError
from mrlab.model.failure import JobFailed

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_LABEL_WIDTH = 12


def harmless(text: str) -> str:
    """Users' text with its control characters spelled out, so that it cannot drive the terminal."""
    return _CONTROLS.sub(lambda control: f"\\x{ord(control[0]):02x}", text)


def say(text: str = "", *, colour: str | None = None, bold: bool = False, dim: bool = False) -> None:
    """A line on standard error."""
    typer.secho(harmless(text), err=True, fg=colour, bold=bold or None, dim=dim or None)


def answer(text: str = "", *, colour: str | None = None, bold: bool = False) -> None:
    """A line of the result, on standard output, in UTF-8 under any locale."""
    typer.secho(harmless(text), fg=colour, bold=bold or None)


def answer_bytes(content: bytes) -> None:
    typer.echo(content, nl=False)


def answer_files(files: Iterable[Path]) -> None:
    """Copies files to standard output, byte for byte."""
    sys.stdout.flush()
    for file in files:
        with file.open("rb") as source:
            shutil.copyfileobj(source, sys.stdout.buffer)
    sys.stdout.buffer.flush()


def indented(text: str, width: int = 2) -> str:
    return "\n".join(" " * width + line for line in text.split("\n"))


def show_error(error: MrlabError) -> None:
    if not isinstance(error, JobFailed):
        say(f"Error: {error.message}", colour="red", bold=True)
        if error.advice:
            say(error.advice)
        return
    say("\nThe job failed.\n", colour="red", bold=True)
    if error.failure.error_output:
        say(indented(error.failure.error_output) + "\n", dim=True)
    for label, text in error.failure.facts():
        say(label.ljust(_LABEL_WIDTH) + indented(text, _LABEL_WIDTH).lstrip(), bold=label == "Cause")
