"""Splits and joins a task's command as Hadoop Streaming does, and reads a script's #! line as Linux does."""

import os
import re
import shlex
from collections.abc import Sequence
from typing import NamedTuple

_THROUGH_SHELL = ["sh", "-c", 'eval "$(printf %s "$@")"', "sh"]
# This is a command in which a shell would do nothing but remove quotes. NAME=VALUE in front would set a variable.
_PLAIN_COMMAND = r"""(?! *\w+=) *(?:(?:'[^']*'|"[^"$`\\]*"|[\w@%+=:,./-]) *)++"""


def split_command(text: str) -> list[str]:
    """Splits a command into words. Only spaces split, there are no escapes, and every quote ends a word."""
    words = re.findall(r"""'([^']*)'?|"([^"]*)"?|([^ '"]+)""", text)
    return [word for groups in words if (word := "".join(groups))]


class Shebang(NamedTuple):
    words: list[str]
    through_env: bool


def read_shebang(start: bytes) -> Shebang | None:
    """Parses the start of a script. A CR is part of the program's name, and all that follows the name is one word."""
    if not start.startswith(b"#!"):
        return None
    line = os.fsdecode(start[2:].partition(b"\n")[0]).strip(" \t")
    program, *rest = re.split(r"[ \t]+", line, maxsplit=1)
    if program.endswith("/env") and rest:
        return Shebang((rest[0][2:].split() or [""]) if rest[0].startswith("-S") else rest, through_env=True)
    return Shebang([program or "/bin/sh", *rest], through_env=False)


def join_command(words: Sequence[str]) -> str:
    """Quotes words for Hadoop's splitter. It has no escapes, so an empty word or one with both quotes needs a shell."""
    if any(not word or {"'", '"'} <= set(word) for word in words):
        # The shell gets the command in pieces that each hold one kind of quote, and joins them.
        pieces = re.findall(r"""[^']+|'+""", shlex.join(words))
        words = [*_THROUGH_SHELL, *pieces]
    return " ".join(_quoted(word) for word in words)


def plain_pipeline(words: Sequence[str]) -> list[list[str]] | None:
    """Returns the commands of `sh -c 'A | B'`, or of `join_command`'s shell, if they need no more of a shell."""
    if list(words[: len(_THROUGH_SHELL)]) == _THROUGH_SHELL:
        script = "".join(words[len(_THROUGH_SHELL) :])
    elif len(words) == 3 and words[0].removeprefix("/bin/") in ("sh", "bash") and words[1] == "-c":
        script = words[2]
    else:
        return None
    if not re.fullmatch(rf"{_PLAIN_COMMAND}(?:\|{_PLAIN_COMMAND})*", script):
        return None
    return [shlex.split(command) for command in re.findall(_PLAIN_COMMAND, script)]


def _quoted(word: str) -> str:
    if "'" in word:
        return f'"{word}"'
    return f"'{word}'" if " " in word or '"' in word else word
