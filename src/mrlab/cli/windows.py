"""Makes up for what the shells on Windows do to mrlab's arguments, and to its output."""

import glob
import os
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from typing import IO


def as_sh_would_expand(words: list[str]) -> list[str]:
    """Expands ~ and the wildcards that match files, which cmd and PowerShell leave to each program."""
    expanded = []
    for word in words:
        path = os.path.expanduser(word) if re.match(r"~($|[/\\])", word) else word
        # To those shells, brackets are plain characters.
        matches = sorted(glob.glob(path.replace("[", "[[]"))) if re.search(r"[*?]", path) else []
        expanded += matches or [path]
    return expanded


def as_typed_in_git_bash(words: list[str]) -> list[str]:
    """Turns C:/Program Files/Git/user back into the /user that was typed, for a command that runs in the lab."""
    cygpath = shutil.which("cygpath")

    def restored(path: re.Match[str]) -> str:
        assert cygpath
        return subprocess.check_output([cygpath, "-u", path[0]], encoding="utf-8").rstrip("\n")

    return [re.sub(r"(?<![^=])[A-Z]:/.*", restored, word) for word in words] if cygpath else words


def powershells_encoding(stream: IO[str]) -> str | None:
    """Returns the encoding in which Windows PowerShell decodes the stream, if it is one of that program's pipes.

    It decodes even what it redirects to a file. PowerShell 7.4 and later pass those bytes on as they are.
    """
    if sys.platform == "win32":
        import ctypes
        import msvcrt

        kernel, owner = ctypes.WinDLL("kernel32"), ctypes.c_ulong()
        pipe = ctypes.c_void_p(msvcrt.get_osfhandle(stream.fileno()))
        if kernel.GetNamedPipeServerProcessId(pipe, ctypes.byref(owner)):
            import psutil

            with suppress(psutil.Error):
                if psutil.Process(owner.value).name().lower() in ("powershell.exe", "powershell_ise.exe"):
                    code_page = kernel.GetConsoleOutputCP() or kernel.GetACP()
                    return "utf-8" if code_page == 65001 else f"cp{code_page}"
    return None
