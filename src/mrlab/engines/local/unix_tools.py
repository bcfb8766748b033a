"""Finds the Unix programs that a task names, on Windows. Git for Windows brings most of them."""

import errno
import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from functools import cache
from pathlib import Path

# Every Hadoop node has these. Windows has none, though its sort, find, expand, timeout and bash do other things.
_NAMES = """awk basename bash cat comm cut dash date echo egrep env expand expr false fgrep find fold grep gzip head
hostname join ls md5sum nl od paste perl printenv printf rev sed seq sh shuf sleep sort tac tail tee timeout tr true
uniq wc xargs yes zcat"""
UNIX_TOOLS = frozenset(_NAMES.split())
# The diagnosis of a task that did not start looks for these words.
LACKING = "Windows lacks the Unix program"


class ToolMissing(FileNotFoundError):
    def __init__(self, name: str) -> None:
        super().__init__(errno.ENOENT, f"{LACKING} {name}")


@cache
def git_tools() -> list[str]:
    """Returns the folder with Git's Unix programs, if there is one. Its installer puts only git itself on PATH."""
    git = Path(shutil.which("git") or "")
    folders = [folder / "usr" / "bin" for folder in git.parents[1:3]] if git.is_absolute() else []
    return [str(folder) for folder in folders if (folder / "sh.exe").is_file()]


def is_namesake(program: str) -> bool:
    """True for a program of Windows's own that only shares its name with a Unix one."""
    path = Path(program)
    is_windows_own = path.is_relative_to(os.environ["SYSTEMROOT"]) or path.parent.name == "WindowsApps"
    return is_windows_own and path.stem.lower() in UNIX_TOOLS - {"hostname"}


def command_line(words: Sequence[str]) -> str:
    """Joins words into the one string that a Windows program gets."""
    program, *arguments = words
    if not Path(program).with_name("msys-2.0.dll").is_file():
        return subprocess.list2cmdline(words)
    # Git's programs expand braces and stars that are not quoted, and take every backslash for an escape.
    return " ".join([f'"{program}"', *('"' + re.sub(r'["\\]', r"\\\g<0>", word) + '"' for word in arguments)])
