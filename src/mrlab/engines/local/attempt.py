"""One run of one task: its folder, and the commands that it starts and feeds."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING

from mrlab.engines.local import launch
from mrlab.engines.local.lines import BLOCK_BYTES, line_blocks
from mrlab.engines.local.stderr import ErrorStream, Tally
from mrlab.engines.local.workspace import Workspace
from mrlab.model.failure import Ending, Incident, Role, Task
from mrlab.model.result import FRAMEWORK
from mrlab.model.streaming_args import split_command

if TYPE_CHECKING:
    import psutil

# Hadoop writes to a command this much at a time, and forgives a broken pipe only on the last, short write.
_STDIN_BUFFER = 128 * 1024
_MEBIBYTE = 1024 * 1024


class Stopped(Exception):
    """The attempt is over. Its `incident` says why, unless it was stopped for another task's sake."""


class Attempt:
    """Runs one command at a time. `watch` and `stop` are for another thread."""

    def __init__(self, task: Task, workspace: Workspace) -> None:
        self.task = task
        self.workspace = workspace
        self.role: Role = "mapper" if task.phase == "map" else "reducer"
        self.errors = ErrorStream(settings := workspace.plan.settings)
        self.counters = Tally()
        self.progress = 0.0
        self.incident: Incident | None = None
        # Made when the first command starts.
        self.folder: Path | None = None
        # A replay may change these three.
        self.silence_seconds = settings.timeout_seconds()
        self.memory_mebibytes = settings.integer(f"mapreduce.{task.phase}.memory.mb", 0)
        self.adjust_environment: Callable[[dict[str, str]], dict[str, str]] = dict
        self._lock = threading.Lock()
        self._stopped = False
        self._process: subprocess.Popen[bytes] | None = None
        self._helpers: list[threading.Thread] = []
        self._exit_code = 0
        self._crash: Exception | None = None
        # A command is silent only while the engine waits for it, and not while it waits for the engine.
        self._heard = 0.0
        self._listening = self._preparing_input = self._left_input = False

    def count(self, name: str, amount: int) -> None:
        self.counters[FRAMEWORK, name] += amount

    def checkpoint(self) -> None:
        if self._stopped:
            raise self._crash or Stopped

    def stop(self, ending: Ending | None = None, detail: str = "", exit_code: int | None = None) -> Stopped:
        """The first reason stands."""
        with self._lock:
            if ending and not self._stopped:
                self.incident = Incident(
                    ending=ending, task=self.task, role=self.role, exit_code=exit_code, detail=detail
                )
            self._stopped = True
            if self._process:
                _kill(self._process)
        return Stopped()

    def fail(self, detail: str) -> Stopped:
        """For a fault in the framework's own work, which may have stopped the command already."""
        self.stop()
        self.incident = self.incident or Incident(ending=Ending.OTHER, task=self.task, role=self.role, detail=detail)
        return Stopped()

    def watch(self) -> None:
        """Stops a command that has failed, is silent for too long, or is too large."""
        if (process := self._process) is None:
            return
        if (code := process.poll()) is not None:
            if code and self._listening:
                _kill(process)  # something that it started may be holding its output open
        elif self.memory_mebibytes > 0 and (used := _memory(process)) > self.memory_mebibytes * _MEBIBYTE:
            limit = f"mapreduce.{self.task.phase}.memory.mb={self.memory_mebibytes}"
            self.stop(Ending.MEMORY, f"It used {used // _MEBIBYTE} MB of memory, beyond {limit}.")
        if self._listening and not self._preparing_input and 0 < self.silence_seconds < time.monotonic() - self._heard:
            self.stop(Ending.TIMEOUT, f"Timed out after {self.silence_seconds:g} secs (mapreduce.task.timeout).")

    def pipe(self, role: Role, command: str, stdin: Iterable[bytes], *, counting: bool = True) -> Iterator[bytes]:
        """The command's output, in blocks of whole lines. Raises `Stopped` where Hadoop would fail the task."""
        self.role = role
        if launch.is_cat(command, self.workspace):
            yield from line_blocks(stdin)
            return
        yield from line_blocks(self._execute(command, stdin, counting))
        code = self._exit_code
        settings = self.workspace.plan.settings
        if code and settings.flag("stream.non.zero.exit.is.failure", True):
            raise self.stop(Ending.EXIT_CODE, f"subprocess failed with code {code}", code)
        tolerant = role == "mapper" and settings.integer("stream.minRecWrittenToEnableSkip_", 1) <= 0
        if self._left_input and not tolerant:
            raise self.stop(Ending.STOPPED_READING, "Broken pipe", code)

    def exit_code(self, command: str, stdin: Iterable[bytes]) -> int:
        """Runs the command and discards its output."""
        if launch.is_cat(command, self.workspace):
            return 0
        for _ in self._execute(command, stdin, counting=False):
            pass
        return self._exit_code

    def _execute(self, command: str, stdin: Iterable[bytes], counting: bool) -> Iterator[bytes]:
        try:
            process = self._start(command)
        except launch.InterpreterMissing as error:
            self.errors.read([str(error).encode(errors="replace")])
            self._exit_code = 127
            return
        assert process.stdin and process.stdout and process.stderr
        sink, errors = process.stdin, process.stderr
        self._help(lambda: self._feed(sink, iter(stdin)))
        self._help(lambda: self.errors.read(self._chunks(errors), counting=counting))
        yield from self._output(process)
        self._exit_code = process.returncode if process.returncode >= 0 else 128 - process.returncode
        self.finish_command()
        self.checkpoint()

    def finish_command(self) -> None:
        """Leaves no process, thread or pipe of the current command behind."""
        if (process := self._process) is None:
            return
        _kill(process)
        process.wait()
        while self._helpers:
            self._helpers.pop().join()
        for stream in process.stdin, process.stdout, process.stderr:
            if stream:
                stream.close()
        with self._lock:
            self._process = None

    def _start(self, command: str) -> "subprocess.Popen[bytes]":
        folder = self.folder = self.folder or self.workspace.task_folder()
        environment = self.adjust_environment(self.workspace.environment(self.task, folder))
        try:
            words = launch.resolve(command, folder, self.workspace)
            with self._lock:
                self.checkpoint()
                self._left_input = False
                self._process = subprocess.Popen(
                    words,
                    cwd=folder,
                    env=environment,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.PIPE,
                    bufsize=0,
                    # In a group of its own, it does not hear Ctrl-C, and all that it starts can be ended with it.
                    start_new_session=True,
                    creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
                )
                return self._process
        except (OSError, ValueError) as error:
            reason = f"error={error.errno}, {error.strerror}" if isinstance(error, OSError) else error
            program = split_command(command)[0]
            raise self.stop(Ending.NOT_STARTED, f'Cannot run program "{program}": {reason}') from error

    def _help(self, work: Callable[[], None]) -> None:
        def guarded() -> None:
            try:
                work()
            except Exception as error:
                self._crash = self._crash or (None if self._stopped else error)
                self.stop()

        self._helpers.append(threading.Thread(target=guarded, daemon=True))
        self._helpers[-1].start()

    def _chunks(self, stream: IO[bytes]) -> Iterator[bytes]:
        while chunk := stream.read(BLOCK_BYTES):
            self._heard = time.monotonic()
            yield chunk

    def _output(self, process: "subprocess.Popen[bytes]") -> Iterator[bytes]:
        assert process.stdout
        self._heard, self._listening = time.monotonic(), True
        for chunk in self._chunks(process.stdout):
            self._listening = False
            self.checkpoint()
            yield chunk
            self._heard, self._listening = time.monotonic(), True
        process.wait()
        self._listening = False

    def _feed(self, sink: IO[bytes], blocks: Iterator[bytes]) -> None:
        offered = accepted = 0
        broken = False
        with sink:
            while True:
                self._preparing_input = True
                block = next(blocks, None)
                self._heard, self._preparing_input = time.monotonic(), False
                if block is None or self._stopped:
                    return
                start, offered = offered, offered + len(block)
                try:
                    while not broken and accepted < offered:
                        accepted += sink.write(memoryview(block)[accepted - start :][:_STDIN_BUFFER])
                        self._heard = time.monotonic()
                except OSError:
                    broken = True
                if broken and offered > (accepted // _STDIN_BUFFER + 1) * _STDIN_BUFFER:
                    self._left_input = True
                    return


def _family(process: "subprocess.Popen[bytes]") -> "list[psutil.Process]":
    import psutil

    with suppress(psutil.Error):
        head = psutil.Process(process.pid)
        return [head, *head.children(recursive=True)]
    return []


def _memory(process: "subprocess.Popen[bytes]") -> int:
    import psutil

    total = 0
    for member in _family(process):
        with suppress(psutil.Error):
            total += member.memory_info().rss
    return total


def _kill(process: "subprocess.Popen[bytes]") -> None:
    if process.returncode is None:
        import psutil

        for member in _family(process):
            with suppress(psutil.Error):
                member.kill()
    if sys.platform != "win32":
        # This reaches the processes whose parent has gone.
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
