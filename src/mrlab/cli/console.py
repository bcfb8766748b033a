"""Prints everything for mrlab. The result goes to standard output, and all else to standard error."""

import io
import re
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import IO

import typer

from mrlab.model.errors import MrlabError
from mrlab.model.failure import JobFailed
from mrlab.paths import mrlab_command
from mrlab.user_shell import Shell

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_LABEL_WIDTH = 12


def set_encodings() -> None:
    """Writes UTF-8 under any locale, except to Windows PowerShell, which would misread it."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=_powershells_encoding(stream) or "utf-8", errors="backslashreplace")


def _powershells_encoding(stream: IO[str]) -> str | None:
    if sys.platform != "win32":
        return None
    from mrlab.cli.windows import powershells_encoding

    return powershells_encoding(stream)


def escape_controls(text: str) -> str:
    """Spells out control characters, so that a user's text cannot drive the terminal."""
    return _CONTROLS.sub(lambda control: f"\\x{ord(control[0]):02x}", text)


def print_status(text: str = "", *, colour: str | None = None, bold: bool = False, dim: bool = False) -> None:
    """Prints a line on standard error."""
    typer.secho(escape_controls(text), err=True, fg=colour, bold=bold or None, dim=dim or None)


def print_result(text: str = "", *, colour: str | None = None, bold: bool = False) -> None:
    """Prints a line of the result on standard output."""
    typer.secho(escape_controls(text), fg=colour, bold=bold or None)


def print_bytes(content: bytes) -> None:
    _copy_to_output(io.BytesIO(content))


def print_script(script: str) -> None:
    """Prints a shell script, which the user is likely to redirect to a file."""
    print_bytes(script.encode(errors="surrogateescape"))
    if _powershells_encoding(sys.stdout):
        command = mrlab_command(*sys.argv[1:], shell=Shell.CMD)
        print_status("Windows PowerShell saves this as UTF-16, which no shell can run. Let cmd save it:", bold=True)
        print_status(f"cmd /c --% call {command} > job.sh")


def print_files(files: Iterable[Path]) -> None:
    from mrlab.streaming_rules.codecs import open_decompressed

    for file in files:
        with open_decompressed(file) as source:
            _copy_to_output(source)


def _copy_to_output(source: IO[bytes]) -> None:
    """A pipe or a file gets every byte as it is. A terminal gets control characters spelled out."""
    sys.stdout.flush()
    if sys.stdout.isatty():
        text = io.TextIOWrapper(source, "utf-8", errors="backslashreplace", newline="")
        while chunk := text.read(1 << 16):
            sys.stdout.write(escape_controls(chunk))
    elif sys.stdout.encoding == "utf-8":
        shutil.copyfileobj(source, sys.stdout.buffer)
    else:
        _copy_to_powershell(source)
    sys.stdout.flush()


def _copy_to_powershell(source: IO[bytes]) -> None:
    for line in source:
        try:
            sys.stdout.buffer.write(line.decode().encode(sys.stdout.encoding))
        except UnicodeError:
            raise MrlabError(
                f"Windows PowerShell reads a program's output as {sys.stdout.encoding}, which cannot hold this result.",
                "Keep the result with --output DIR, or first run [Console]::OutputEncoding = [Text.Encoding]::UTF8",
            ) from None


def indented(text: str, width: int = 2) -> str:
    return "\n".join(" " * width + line for line in text.split("\n"))


def show_error(error: MrlabError) -> None:
    if not isinstance(error, JobFailed):
        print_status(f"Error: {error.message}", colour="red", bold=True)
        if error.advice:
            print_status(error.advice)
        return
    print_status("\nThe job failed.\n", colour="red", bold=True)
    if error.failure.error_output:
        print_status(indented(error.failure.error_output) + "\n", dim=True)
    for label, text in error.failure.facts():
        print_status(label.ljust(_LABEL_WIDTH) + indented(text, _LABEL_WIDTH).lstrip(), bold=label == "Cause")
