"""Finds the program that a command starts, as a Linux node would, on any system."""

import errno
import os
import re
import shutil
import sys
from pathlib import Path

from mrlab.engines.local.unix_tools import UNIX_TOOLS, ToolMissing, command_line, is_namesake
from mrlab.engines.local.workspace import Workspace, search_path
from mrlab.streaming_rules.commands import plain_pipeline, read_shebang, split_command
from mrlab.task_hook.in_task.linux_paths import is_spelt_exactly

_PYTHON = re.compile(r"(.*[/\\])?python(3(\.\d+)?)?(\.exe)?")
_PIPELINE = (sys.executable, "-I", "-S", str(Path(__file__).with_name("pipeline.py")))
_CAT = ("cat", "/bin/cat", "/usr/bin/cat")
# These are python's options that come before a script and leave it a script: not -c and not -m.
_PYTHON_FLAGS = re.compile(r"-[bBdEIOqsSuv]+")


class InterpreterMissing(Exception):
    """`env` did not find the program on a script's first line, so it would exit with 127."""


def is_cat(command: str, workspace: Workspace) -> bool:
    """True for a plain `cat`, which the engine does itself. That saves a process, and Windows has no such program."""
    return command.strip(" ") in _CAT and not workspace.is_shipped_alone(command.strip(" "))


def resolve(command: str, folder: Path, workspace: Workspace) -> list[str]:
    """Returns the words to start in the task's folder. Raises `OSError` if there is no such program."""
    return _resolve(split_command(command), folder, workspace)


def _resolve(words: list[str], folder: Path, workspace: Workspace) -> list[str]:
    if os.name == "nt" and (commands := plain_pipeline(words)):
        try:
            resolved = [_resolve(command, folder, workspace) for command in commands]
        except FileNotFoundError as error:
            # The name may be one that only a shell knows, such as `exit`.
            if isinstance(error, ToolMissing) or not _search("sh"):
                raise
        else:
            return resolved[0] if len(resolved) == 1 else [*_PIPELINE, *map(command_line, resolved)]
    program, *arguments = words
    if _PYTHON.fullmatch(program):
        words = [sys.executable, *arguments]
    elif not Path(program).anchor and (folder / program).is_file() and is_spelt_exactly(str(folder), program):
        words = [*_interpreter(folder / program), str(folder / program), *arguments]
    else:
        words = [_find(program), *arguments]
    if words[0] == sys.executable and _is_copy_of_lone_script(words[1:], folder, workspace):
        # On a cluster, Python follows the link to a script, and so finds no module that was shipped beside it.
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
    if found := _search(name):
        return found
    if os.name == "nt" and name in UNIX_TOOLS:
        raise ToolMissing(name)
    raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT))


def _search(name: str) -> str | None:
    # An absolute folder keeps the search out of mrlab's own current folder.
    paths = (os.path.join(folder, name) for folder in search_path().split(os.pathsep) if os.path.isabs(folder))
    if os.name != "nt":
        return next(filter(shutil.which, paths), None)
    suffixes = [*os.environ.get("PATHEXT", ".EXE").split(os.pathsep), ""]
    files = (path + suffix for path in paths for suffix in suffixes)
    return next((file for file in files if os.path.isfile(file) and not is_namesake(file)), None)


def _interpreter(script: Path) -> list[str]:
    """Returns the words that Linux would put before the script's name."""
    with script.open("rb") as file:
        start = file.read(256)
    if not (shebang := read_shebang(start)):
        # Java hands a text file with no #! line to the shell.
        return [] if b"\0" in start else [_find("/bin/sh")]
    program, *arguments = shebang.words
    try:
        return [sys.executable if _PYTHON.fullmatch(program) else _find(program), *arguments]
    except FileNotFoundError as error:
        if shebang.through_env and not isinstance(error, ToolMissing):
            raise InterpreterMissing(f"/usr/bin/env: {program!r}: No such file or directory") from None
        raise
