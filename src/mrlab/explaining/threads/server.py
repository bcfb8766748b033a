"""Runs one command many times, on parts of one file. This is a program, which starts in the task's folder.

Usage: server.py INPUT SCRATCH (--script | --command) WORD...

Each request on standard input is a list of byte ranges of INPUT. The reply is what the command wrote when it read
them, or None if it failed. Its output passes through the file SCRATCH. A Python script runs inside this process,
which is far faster than starting Python again. This file imports nothing from mrlab, since it runs in the task's
environment.
"""

import io
import marshal
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from types import ModuleType
from typing import IO

LARGEST_OUTPUT = 4 << 20
_BLOCK = 1 << 20


class Script:
    """Runs a Python script as the main module, with fresh globals and fresh standard streams each time."""

    def __init__(self, words: list[str]) -> None:
        self._words = words
        with open(words[0], "rb") as source:
            self._code = compile(source.read(), words[0], "exec")
        if not sys.flags.safe_path:
            sys.path[0] = os.path.dirname(os.path.realpath(words[0]))
        self._path = list(sys.path)
        # The job's own files lie in this folder, beside the tasks' folders.
        self._workspace = os.path.dirname(os.path.realpath(os.getcwd())) + os.sep
        self._encoding, self._errors = sys.stdin.encoding, sys.stdin.errors

    def __call__(self) -> bool:
        """Returns whether the script succeeded."""
        sys.argv, sys.path[:] = list(self._words), self._path
        known_modules = set(sys.modules)
        streams = self._open(0, "rb"), self._open(1, "wb"), self._open(2, "wb")
        sys.stdin, sys.stdout, sys.stderr = streams
        sys.__stdin__, sys.__stdout__, sys.__stderr__ = streams  # type: ignore[misc]
        main = sys.modules["__main__"] = ModuleType("__main__")
        main.__file__ = self._words[0]
        try:
            exec(self._code, vars(main))
        except SystemExit as ending:
            return not ending.code
        except BaseException:
            return False
        finally:
            # The script may have wrapped, detached or closed its output, or opened it a second time.
            for stream in sys.stdout, streams[1]:
                with suppress(Exception):
                    stream.flush()
            vars(main).clear()
            self._forget_job_modules(sys.modules.keys() - known_modules)
        return True

    def _open(self, descriptor: int, mode: str) -> io.TextIOWrapper:
        file = open(descriptor, mode, closefd=False)  # noqa: SIM115
        return io.TextIOWrapper(file, self._encoding, self._errors, None if os.name == "nt" else "\n")

    def _forget_job_modules(self, names: set[str]) -> None:
        """Unloads the job's own modules, which may hold state. Libraries stay loaded, since they are slow to import."""
        for name in names:
            file = getattr(sys.modules[name], "__file__", None)
            if file and os.path.realpath(file).startswith(self._workspace):
                del sys.modules[name]


def remove(names: set[str]) -> None:
    """Removes what a run has left in the task's folder, so that the next run does not find it."""
    for name in names:
        shutil.rmtree(name, ignore_errors=True)
        with suppress(OSError):
            os.unlink(name)


def serve(source: IO[bytes], stdout: IO[bytes], run: Callable[[], bool]) -> None:
    folder, shipped = os.getcwd(), {*os.listdir(), "__pycache__"}
    with (
        open(os.dup(0), "rb") as requests,
        open(os.dup(1), "wb") as replies,
        open(os.devnull, "wb") as stderr,
        tempfile.TemporaryFile(buffering=0) as stdin,
    ):
        while requests.peek():
            for file in stdin, stdout:
                file.seek(0)
                file.truncate()
            for start, end in marshal.load(requests):
                source.seek(start)
                for position in range(start, end, _BLOCK):
                    stdin.write(source.read(min(_BLOCK, end - position)))
            stdin.seek(0)
            for descriptor, stream in enumerate([stdin, stdout, stderr]):
                os.dup2(stream.fileno(), descriptor)
            usable = run() and stdout.seek(0, os.SEEK_END) <= LARGEST_OUTPUT
            os.chdir(folder)
            remove(set(os.listdir()) - shipped)
            stdout.seek(0)
            marshal.dump(stdout.read() if usable else None, replies)
            replies.flush()


def main(input_file: str, scratch: str, kind: str, *words: str) -> None:
    def run_command() -> bool:
        # On Windows, the only word is the whole command line.
        return subprocess.call(words[0] if os.name == "nt" else words, stdin=0, stdout=1, stderr=2) == 0

    with open(input_file, "rb") as source, open(scratch, "r+b", buffering=0) as stdout:
        serve(source, stdout, Script(list(words)) if kind == "--script" else run_command)


if __name__ == "__main__":
    # This module must stay alive after the script has taken its name.
    sys.modules["mrlab_server"] = sys.modules["__main__"]
    main(*sys.argv[1:])
