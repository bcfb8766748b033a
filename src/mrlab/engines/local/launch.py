"""Finds the program that a command starts, as the cluster would, but without help from the system."""

import errno
import os
import re
import shutil
import sys
from pathlib import Path

from mrlab.engines.local.workspace import Workspace, search_path
from mrlab.model.streaming_args import split_command

_PYTHON = re.compile(r"(.*[/\\])?python(3(\.\d+)?)?(\.exe)?")
_CAT = ("cat", "/bin/cat", "/usr/bin/cat")
# Python's options that come before a script and leave it a script: not -c and not -m.
_PYTHON_FLAGS = re.compile(r"-[bBdEIOqsSuv]+")


class InterpreterMissing(Exception):
    """`env` did not find the program on a script's first line, so it would exit with 127."""


def is_cat(command: str, workspace: Workspace) -> bool:
    """Plain `cat` needs no process, and Windows has no such program."""
    return command.strip(" ") in _CAT and not workspace.is_shipped_alone(command.strip(" "))


def is_python(command: str) -> bool:
    program = next(iter(split_command(command)), "")
    return bool(_PYTHON.fullmatch(program)) or program.endswith(".py")


def resolve(command: str, folder: Path, workspace: Workspace) -> list[str]:
    """The words to start in the task's folder. Raises `OSError` if there is no such program."""
    program, *arguments = split_command(command)
    if _PYTHON.fullmatch(program):
        words = [sys.executable, *arguments]
    elif (script := folder / program).is_file() and not Path(program).is_absolute():
        words = [*_interpreter(script), str(script), *arguments]
    else:
        words = [_find(program), *arguments]
    if words[0] == sys.executable and _is_copy_of_lone_script(words[1:], folder, workspace):
        # Python follows the cluster's link to a script, and so finds no module that was shipped beside it.
        words.insert(1, "-P")
    return words


def _is_copy_of_lone_script(arguments: list[str], folder: Path, workspace: Workspace) -> bool:
    script = folder / next((word for word in arguments if not _PYTHON_FLAGS.fullmatch(word)), "")
    inside = script.is_relative_to(folder)
    return inside and not script.is_symlink() and workspace.is_shipped_alone(str(script.relative_to(folder)))


def _find(program: str) -> str:
    if Path(program).is_absolute():
        return program
    # Windows has no /bin, so /bin/sh can only mean the sh on PATH.
    name = program.rpartition("/")[2] if program.startswith("/") else program
    for folder in search_path().split(os.pathsep):
        # With a folder in front, the search never strays into mrlab's own current folder.
        if os.path.isabs(folder) and (found := _executable(os.path.join(folder, name))):
            return found
    raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT))


def _executable(path: str) -> str | None:
    suffixes = os.environ.get("PATHEXT", "").split(os.pathsep) if os.name == "nt" else []
    return next(filter(None, (shutil.which(path + suffix) for suffix in [*suffixes, ""])), None)


def _interpreter(script: Path) -> list[str]:
    """Reads the first line as Linux does: a CR is part of the name, and all that follows the name is one word."""
    with script.open("rb") as file:
        head = file.read(256)
    if not head.startswith(b"#!"):
        # Java hands a text file with no such line to the shell.
        return [] if b"\0" in head else [_find("/bin/sh")]
    line = os.fsdecode(head[2:].partition(b"\n")[0]).strip(" \t")
    program, *rest = re.split(r"[ \t]+", line, maxsplit=1)
    if program.endswith("/env") and rest:
        program, *rest = (rest[0][2:].split() or [""]) if rest[0].startswith("-S") else rest
        try:
            return [sys.executable if _PYTHON.fullmatch(program) else _find(program), *rest]
        except FileNotFoundError:
            raise InterpreterMissing(f"/usr/bin/env: {program!r}: No such file or directory") from None
    return [sys.executable if _PYTHON.fullmatch(program) else _find(program or "/bin/sh"), *rest]
