"""The `mrlab` command. It parses arguments and prints, and leaves the work to the other packages."""

import atexit
import gc
import os
import sys
from typing import Annotated

import typer

from mrlab.cli import check, cluster, console, explain, grade, jobs, learn, logs, run, serve
from mrlab.cli.interrupts import stop_as_on_ctrl_c
from mrlab.model.errors import MrlabError

_TAKES_JOB_ARGUMENTS = ("run", "check", "explain")


def _show_version(asked: bool) -> None:
    if asked:
        from mrlab import __version__

        console.print_result(f"mrlab {__version__}")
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
    app.command()(run.run)
    hadoop_options = {"ignore_unknown_options": True, "allow_extra_args": True}
    app.command(context_settings=hadoop_options, options_metavar="[--on ENGINE] ARGS...")(run.streaming)
    app.command("list")(jobs.list_jobs)
    for command in (jobs.new, check.check, explain.explain, logs.logs, serve.serve, learn.learn, grade.grade):
        app.command()(command)
    for lab_command in (cluster.up, cluster.down, cluster.status, cluster.reset):
        app.command()(lab_command)
    # mrlab reads no options after the command's first word, so that `mrlab shell hadoop fs -ls` works.
    app.command(context_settings={"allow_interspersed_args": False})(cluster.shell)
    return app


def _from_windows_shell(words: list[str]) -> list[str]:
    from mrlab.cli import windows

    if words[:1] == ["shell"]:
        return windows.as_typed_in_git_bash(words) if "MSYSTEM" in os.environ else words
    # Hadoop has its own rules for the patterns of `streaming`.
    return words if words[:1] == ["streaming"] else windows.as_sh_would_expand(words)


def _tune_process() -> None:
    """Changes settings of the whole process, which the Python API must leave to its caller."""
    # NumPy would otherwise start a busy thread on each core for linear algebra, which mrlab never uses.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if sys.platform == "linux":
        # Arrow then reuses the memory that NumPy has freed. Its own allocator would ask the system for more.
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    # Nearly all objects of a short command come from imports, so looking for garbage among them is wasted time.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


def main() -> None:
    console.set_encodings()
    _tune_process()
    stop_as_on_ctrl_c()

    words, job_arguments = sys.argv[1:], []
    if "--" in words and words[0] in _TAKES_JOB_ARGUMENTS:
        cut = words.index("--")
        words, job_arguments = words[:cut], words[cut + 1 :]
    if sys.platform == "win32":
        words = _from_windows_shell(words)
    try:
        build_app()(words, prog_name="mrlab", obj=tuple(job_arguments))
    except MrlabError as error:
        console.show_error(error)
        sys.exit(error.exit_status)
    except OSError as error:
        place = f": {error.filename}" if error.filename else ""
        console.show_error(MrlabError(f"{error.strerror or error}{place}"))
        sys.exit(1)
