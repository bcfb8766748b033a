"""Finds out which shell started mrlab, and quotes commands so that they can be pasted into it."""

import os
import re
import shlex
import sys
from collections.abc import Sequence
from contextlib import suppress
from enum import Enum
from functools import cache


class Shell(Enum):
    """Each value is the name of the shell's program. Git Bash, bash and zsh count as sh."""

    SH = "sh"
    CMD = "cmd"
    POWERSHELL_5 = "powershell"
    POWERSHELL_7 = "pwsh"


_BY_PROGRAM = {shell.value: shell for shell in Shell} | dict.fromkeys(("bash", "dash", "zsh"), Shell.SH)
_PLAIN_IN_CMD = re.compile(r"[\w.:/\\=+*?@#-]+")
# PowerShell splits a word such as -Da.b at its dot.
_PLAIN_IN_POWERSHELL = re.compile(r"(?!-[^-].*[.:]|-\.)[\w.:/\\=+-]+")
# PowerShell 5 does not protect these when it joins a program's arguments, and no version does so for a batch file.
_LOST_BY_POWERSHELL = re.compile(r"""^$|["&|<>^%]|\s.*\\$""")


def user_shell() -> Shell:
    """Returns the shell that the user types in. MRLAB_SHELL states it, for a shell that mrlab mistakes."""
    if stated := _BY_PROGRAM.get(os.environ.get("MRLAB_SHELL", "")):
        return stated
    return _shell_above() if sys.platform == "win32" else Shell.SH


@cache
def _shell_above() -> Shell:
    import psutil

    with suppress(psutil.Error):
        for parent in psutil.Process().parents():
            shell = _BY_PROGRAM.get(parent.name().lower().removesuffix(".exe"))
            # Another shell starts a batch file through `cmd /c`, which nobody types in.
            if shell and not (shell is Shell.CMD and "/c" in map(str.lower, parent.cmdline())):
                return shell
    return Shell.CMD


def pasteable(words: Sequence[str], shell: Shell | None = None, *, to_batch_file: bool = False) -> str:
    """Quotes a command's arguments, or some of them, for the user's shell."""
    shell = shell or user_shell()
    if shell is Shell.SH:
        return shlex.join(words)
    if shell is Shell.CMD:
        return " ".join(map(_quoted_for_cmd, words))
    if (shell is Shell.POWERSHELL_5 or to_batch_file) and any(map(_LOST_BY_POWERSHELL.search, words)):
        # PowerShell passes on all that follows --% as it is.
        return "--% " + " ".join(map(_quoted_for_cmd, words))
    return " ".join(map(_quoted_for_powershell, words))


def pasteable_program(path: str, shell: Shell | None = None) -> str:
    """Quotes the first word of a command for the user's shell."""
    shell = shell or user_shell()
    if shell is Shell.SH:
        return shlex.quote(path.replace(os.sep, "/"))
    if shell is Shell.CMD:
        return _quoted_for_cmd(path.replace("/", "\\"))
    quoted = _quoted_for_powershell(path)
    return path if quoted == path else f"& {quoted}"


def _quoted_for_cmd(word: str) -> str:
    if _PLAIN_IN_CMD.fullmatch(word):
        return word
    # cmd expands %NAME% even between quotes, so quotes go inside each such name to spoil it.
    pieces = word.split("%") if word.count("%") > 1 else [word]
    # The program halves the backslashes that come before a quote, and reads two quotes as one.
    pieces = [re.sub(r'(\\+)(?="|$)', r"\1\1", piece).replace('"', '""') for piece in pieces]
    return "%".join(f'"{piece}"' for piece in pieces)


def _quoted_for_powershell(word: str) -> str:
    if _PLAIN_IN_POWERSHELL.fullmatch(word):
        return word
    # PowerShell takes the typographic quotes for plain ones.
    return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"
