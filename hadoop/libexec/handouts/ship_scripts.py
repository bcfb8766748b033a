"""Rewrites a streaming job's arguments so that a script named by its full path travels with the job.

A handout's tasks run on the student's own machine, and find `/home/hadoop/mapper.py` there. The lab's tasks run in
another container. The new arguments go to standard output, each ended by a zero byte.
"""

import os
import re
import sys
import tempfile
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote

COMMAND_OPTIONS = ("-mapper", "-combiner", "-reducer")
# Streaming splits a command at spaces, except between quotes.
WORD = re.compile(r"""'([^']*)'|"([^"]*)"|([^ ]+)""")
# Every container of the lab has these folders.
SYSTEM_FOLDER = re.compile(r"/(usr/(?!local/hadoop/)|(s?bin|lib|opt|etc|dev|proc|sys|var/log/hadoop)/)")


class TaskFolder:
    """Knows which file each name in a task's folder stands for."""

    def __init__(self, arguments: list[str]) -> None:
        self.files: dict[str, Path] = {}
        self.added: list[str] = []
        self.has_modules = False
        for option, value in pairwise(arguments):
            if option == "-file":
                self.files[Path(value).name] = Path(value).resolve()
            elif option == "-files":
                for entry in value.split(","):
                    path, _, alias = unquote(entry.removeprefix("file://")).partition("#")
                    self.files[alias or Path(path).name] = Path(path).resolve()

    def ship(self, path: Path) -> str:
        """Returns the file's name in the task's folder, which differs if its own is taken or has odd characters."""
        name = re.sub(r"[^\w.-]", "_", path.name)
        while self.files.get(name, path) != path:
            name = f"{len(self.files)}-{name}"
        if name not in self.files:
            self.files[name] = path
            if name != path.name:
                # Hadoop uploads all files to one folder under their own names, so an alias after # would not do.
                link = Path(tempfile.mkdtemp(), name)
                link.symlink_to(path)
                path = link
            self.added.append(path.as_uri())
        return name

    def rewrite(self, word: re.Match[str]) -> str:
        text = word[1] or word[2] or word[3] or ""
        if not (text.startswith("/") and os.path.isfile(text)):
            return word[0]
        path = Path(text).resolve()
        if SYSTEM_FOLDER.match(str(path)):
            return word[0]
        name = self.ship(path)
        for module in modules_beside(path):
            self.ship(module)
            self.has_modules = True
        return word[0].replace(text, f"./{name}")


def modules_beside(script: Path) -> list[Path]:
    """Returns the files and packages in the script's folder that it imports, directly or through each other."""
    from modulefinder import ModuleFinder

    finder = ModuleFinder(path=[str(script.parent)])
    # The script may be in another language. If it is faulty Python, its task says so.
    with suppress(SyntaxError, ValueError, OSError, ImportError):
        finder.run_script(str(script))
    paths = (script.parent / f"{name}{ending}" for name in finder.modules for ending in ("", ".py"))
    return [path for path in paths if path.exists()]


def with_scripts_shipped(arguments: list[str]) -> list[str]:
    folder = TaskFolder(arguments)
    rewritten = arguments[:1] + [
        WORD.sub(folder.rewrite, value) if option in COMMAND_OPTIONS else value for option, value in pairwise(arguments)
    ]
    # Python looks for modules beside a script's real file, and Hadoop keeps each shipped file in a folder of its own.
    if folder.has_modules and not any(argument.startswith("PYTHONPATH=") for argument in arguments):
        rewritten += ["-cmdenv", "PYTHONPATH=."]
    if not folder.added:
        return rewritten
    # Hadoop reads only the first -files.
    if "-files" in rewritten[:-1]:
        rewritten[rewritten.index("-files") + 1] += "," + ",".join(folder.added)
        return rewritten
    return ["-files", ",".join(folder.added), *rewritten]


if __name__ == "__main__":
    sys.stdout.buffer.writelines(os.fsencode(word) + b"\0" for word in with_scripts_shipped(sys.argv[1:]))
