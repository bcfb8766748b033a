"""Reruns one task's command on parts of its input, through one process and within a time limit."""

import io
import marshal
import os
import sys
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import Self, cast

from mrlab.engines.local import launch
from mrlab.engines.local.processes import as_written_on_linux, end_process, kill_process_tree, start_process, usage_of
from mrlab.engines.local.records import new_file
from mrlab.engines.local.unix_tools import command_line
from mrlab.engines.local.workspace import Workspace
from mrlab.model.failure import Task
from mrlab.streaming_rules.lines import line_blocks

_SERVER = Path(__file__).with_name("server.py")
# A script that expects its whole input may loop on a part of it. These limits stop it before it harms the machine.
_MOST_MEMORY = 2 << 30
_MOST_OUTPUT = 256 << 20
_WATCH_SECONDS = 0.1


class RerunsEnded(Exception):
    """No more reruns are possible: the time is up, or the process that does them has ended."""


class Reruns:
    """Starts server.py with the folder and the environment that the real task had.

    Without `in_process`, even a Python script gets a new process for each run.
    """

    def __init__(
        self, workspace: Workspace, task: Task, command: str, stdin: Path, seconds: float, *, in_process: bool
    ) -> None:
        folder = workspace.task_folder()
        self._stdout = new_file(workspace.folder)
        words = launch.resolve(command, folder, workspace)
        words = _server_command(words, folder, [stdin, self._stdout], in_process)
        self._process = start_process(words, folder, workspace.environment(task, folder))
        self._requests = io.BufferedWriter(cast(io.FileIO, self._process.stdin))
        self._replies = io.BufferedReader(cast(io.FileIO, self._process.stdout))
        # This becomes true if any work is left out for lack of time.
        self.ran_short = False
        self._started, self._seconds = time.monotonic(), seconds
        self._closed = threading.Event()
        self._watchdog = threading.Thread(target=self._watch)
        self._watchdog.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._closed.set()
        self._watchdog.join()
        end_process(self._process)
        for stream in filter(None, [self._requests, self._replies, self._process.stderr]):
            with suppress(OSError):  # A request may be left that can no longer be sent.
                stream.close()

    def stop(self) -> None:
        kill_process_tree(self._process)

    def _watch(self) -> None:
        while not self._closed.wait(_WATCH_SECONDS):
            memory = usage_of(self._process).resident_bytes
            too_large = memory > _MOST_MEMORY or self._stdout.stat().st_size > _MOST_OUTPUT
            if self.has_used(1) or too_large:
                self.stop()
                return

    def has_used(self, share: float) -> bool:
        """True if this share of the time limit has passed. The caller then leaves out some of its work."""
        used = time.monotonic() - self._started >= share * self._seconds
        self.ran_short |= used
        return used

    def run(self, byte_ranges: Iterable[tuple[int, int]]) -> list[bytes] | None:
        """Returns the lines that the command writes for these parts of its input, or None if it fails on them."""
        try:
            marshal.dump(list(byte_ranges), self._requests)
            self._requests.flush()
            output = marshal.load(self._replies)
        except (OSError, EOFError, ValueError) as error:
            raise RerunsEnded from error
        return None if output is None else b"".join(line_blocks(as_written_on_linux([output]))).split(b"\n")[:-1]


def _server_command(words: list[str], folder: Path, files: list[Path], in_process: bool) -> list[str]:
    flags = list(takewhile(lambda word: word.startswith("-"), words[1:]))
    script = words[1 + len(flags) :]
    if in_process and words[0] == sys.executable and script and os.path.isfile(folder / script[0]):
        return [sys.executable, *flags, str(_SERVER), *map(str, files), "--script", *script]
    command = [command_line(words)] if os.name == "nt" else words
    return [sys.executable, "-I", str(_SERVER), *map(str, files), "--command", *command]
