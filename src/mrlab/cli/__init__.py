"""The `mrlab` command. It parses and prints, and the tools do the rest."""

import io
import os
import signal
import sys
from importlib import import_module
from typing import Annotated

import typer

from mrlab.cli import console
from mrlab.model.errors import MrlabError

# The modules that add commands, in the order of the help page.
_COMMAND_MODULES = ("run", "check", "explain", "jobs", "logs", "serve", "cluster")
_TAKES_JOB_ARGUMENTS = ("run", "check", "explain")


def _show_version(asked: bool) -> None:
    if asked:
        from mrlab import __version__

        console.answer(f"mrlab {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """A MapReduce lab: real Hadoop 2.10.2, the classic jobs, and tools that show why a job is wrong."""


def build_app() -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback()(_root)
    for name in _COMMAND_MODULES:
        import_module(f"mrlab.cli.{name}").register(app)
    return app


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # NumPy would start a busy thread on each core, for algebra that mrlab never does.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # `kill` and a closed terminal clean up as Ctrl-C does.
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) == signal.SIG_DFL:
            signal.signal(getattr(signal, name), signal.default_int_handler)

    words, job_arguments = sys.argv[1:], []
    if "--" in words and words[0] in _TAKES_JOB_ARGUMENTS:
        cut = words.index("--")
        words, job_arguments = words[:cut], words[cut + 1 :]
    try:
        build_app()(words, prog_name="mrlab", obj=tuple(job_arguments))
    except MrlabError as error:
        console.show_error(error)
        sys.exit(error.exit_status)
    except OSError as error:
        place = f": {error.filename}" if error.filename else ""
        console.show_error(MrlabError(f"{error.strerror or error}{place}"))
        sys.exit(1)
