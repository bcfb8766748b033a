"""Runs one attempt of one task: it makes the task's folder, and starts and feeds its commands."""

import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO

from mrlab.engines.flood import Stream
from mrlab.engines.local import launch
from mrlab.engines.local.processes import (
    Process,
    as_written_on_linux,
    ask_to_end,
    end_process,
    kill_process_tree,
    start_process,
    usage_of,
)
from mrlab.engines.local.stderr import ErrorStream, TaskCounters
from mrlab.engines.local.workspace import Workspace
from mrlab.model.failure import Ending, Incident, Role, Task
from mrlab.model.result import FRAMEWORK
from mrlab.streaming_rules.commands import split_command
from mrlab.streaming_rules.lines import BLOCK_BYTES, line_blocks

# Hadoop writes to a command this much at a time, and forgives a broken pipe only on the last, short write.
_STDIN_BUFFER = 128 * 1024
_MEBIBYTE = 1024 * 1024
_HADOOP_DEFAULT_MEBIBYTES = 1024
# Measuring memory may read the whole process table, so it is done less often than the other checks.
_SECONDS_BETWEEN_MEASUREMENTS = 0.25


class Stopped(Exception):
    """The attempt has ended early. Its `incident` says why, unless another task's failure stopped it."""


class Attempt:
    """Runs one command at a time. The scheduler's thread calls `watch` and `stop`."""

    def __init__(self, task: Task, workspace: Workspace) -> None:
        self.task = task
        self.workspace = workspace
        self.role: Role = "mapper" if task.phase == "map" else "reducer"
        self.errors = ErrorStream(conf := workspace.plan.conf)
        self.counters = TaskCounters()
        self.progress = 0.0
        self.incident: Incident | None = None
        # The folder is made when the first command starts.
        self.folder: Path | None = None
        # These count the bytes that the task's commands have been fed, and have written to each stream.
        self.bytes_read = 0
        self.bytes_written: Counter[Stream] = Counter()
        self._timeout_seconds = conf.timeout_seconds()
        self._memory_mebibytes = conf.integer(f"mapreduce.{task.phase}.memory.mb", _HADOOP_DEFAULT_MEBIBYTES)
        self.seconds_without_a_core = 0.0
        self._last_measurement, self._cpu_seconds = time.monotonic(), 0.0
        self._lock = threading.Lock()
        self._stopped = False
        self._process: Process | None = None
        self._threads: list[threading.Thread] = []
        self._exit_code = 0
        self._crash: Exception | None = None
        # A command is silent only while the engine waits for it, and not while it waits for the engine.
        self._last_activity = 0.0
        self._waiting_for_output = self._preparing_input = self._left_input = False

    def count(self, name: str, amount: int) -> None:
        self.counters[FRAMEWORK, name] += amount

    def checkpoint(self) -> None:
        if self._stopped:
            raise self._crash or Stopped

    def stop(self, ending: Ending | None = None, detail: str = "", exit_code: int | None = None) -> Stopped:
        """Kills the command. Only the first reason for stopping is recorded."""
        with self._lock:
            if ending and not (self._stopped or self.incident):
                self.incident = Incident(
                    ending=ending, task=self.task, role=self.role, exit_code=exit_code, detail=detail
                )
            self._stopped = True
            if self._process:
                kill_process_tree(self._process)
        return Stopped()

    def interrupt(self, ending: Ending, detail: str) -> None:
        """Stops a command that has passed a limit. It gets a signal first, so that it can say where it was."""
        with self._lock:
            if self._stopped or self.incident:
                return
            self.incident = Incident(ending=ending, task=self.task, role=self.role, detail=detail)
            process = self._process
        if process and self.folder:
            ask_to_end(process, self.folder)
        self.stop()

    @property
    def silent_seconds(self) -> float:
        """Gives the time for which the command has neither read nor written, while the engine waited for it."""
        if self._process and self._waiting_for_output and not self._preparing_input:
            return time.monotonic() - self._last_activity
        return 0

    def fail(self, detail: str) -> Stopped:
        """Records a failure of the framework's own work, which may have stopped the command already."""
        self.stop()
        self.incident = self.incident or Incident(ending=Ending.OTHER, task=self.task, role=self.role, detail=detail)
        return Stopped()

    def watch(self) -> None:
        """Stops a command that has failed, is silent for too long, or is too large."""
        if (process := self._process) is None:
            return
        if (code := process.poll()) is not None:
            if code and self._waiting_for_output:
                kill_process_tree(process)  # Something that it started may be holding its output open.
        elif time.monotonic() > self._last_measurement + _SECONDS_BETWEEN_MEASUREMENTS:
            self._measure(process)
        if 0 < self._timeout_seconds < self.silent_seconds:
            self.interrupt(Ending.TIMEOUT, f"Timed out after {self._timeout_seconds:g} secs (mapreduce.task.timeout).")

    def _measure(self, process: Process) -> None:
        usage, now = usage_of(process), time.monotonic()
        passed, worked = now - self._last_measurement, usage.cpu_seconds - self._cpu_seconds
        self._last_measurement, self._cpu_seconds = now, usage.cpu_seconds
        # Other systems than Linux call a sleeping process runnable too, so there it must also have done some work.
        if usage.is_runnable and 0 <= worked < passed and (worked or sys.platform == "linux"):
            self.seconds_without_a_core += passed - worked
        if 0 < self._memory_mebibytes * _MEBIBYTE < (used := usage.resident_bytes):
            limit = f"mapreduce.{self.task.phase}.memory.mb={self._memory_mebibytes}"
            self.interrupt(Ending.MEMORY, f"It used {used // _MEBIBYTE} MB of memory, beyond {limit}.")

    def pipe(self, role: Role, command: str, stdin: Iterable[bytes], *, counting: bool = True) -> Iterator[bytes]:
        """Yields the command's output, in blocks of whole lines. Raises `Stopped` where Hadoop would fail the task."""
        return line_blocks(self.pipe_bytes(role, command, stdin, counting=counting))

    def pipe_bytes(self, role: Role, command: str, stdin: Iterable[bytes], *, counting: bool = True) -> Iterator[bytes]:
        """Yields the command's output as it was written, with its own line ends."""
        self.role = role
        if launch.is_cat(command, self.workspace):
            yield from stdin
            return
        yield from self._execute(command, stdin, counting)
        code = self._exit_code
        conf = self.workspace.plan.conf
        if code and conf.flag("stream.non.zero.exit.is.failure", True):
            raise self.stop(Ending.EXIT_CODE, f"subprocess failed with code {code}", code)
        tolerant = role == "mapper" and conf.integer("stream.minRecWrittenToEnableSkip_", 1) <= 0
        if self._left_input and not tolerant:
            raise self.stop(Ending.STOPPED_READING, "Broken pipe", code)

    def _execute(self, command: str, stdin: Iterable[bytes], counting: bool) -> Iterator[bytes]:
        try:
            process = self._start(command)
        except launch.InterpreterMissing as error:
            self.errors.read([str(error).encode(errors="replace")])
            self._exit_code = 127
            return
        assert process.stdin and process.stdout and process.stderr
        sink, errors = process.stdin, process.stderr
        self._start_thread(lambda: self._feed(sink, iter(stdin)))
        self._start_thread(lambda: self.errors.read(self._chunks(errors, "standard error"), counting=counting))
        yield from as_written_on_linux(self._output(process))
        self._exit_code = process.returncode if process.returncode >= 0 else 128 - process.returncode
        self.finish_command()
        self.checkpoint()

    def finish_command(self) -> None:
        """Leaves no process, thread or pipe of the current command behind."""
        if (process := self._process) is None:
            return
        end_process(process)
        while self._threads:
            self._threads.pop().join()
        for stream in process.stdin, process.stdout, process.stderr:
            if stream:
                stream.close()
        with self._lock:
            self._process = None

    def _start(self, command: str) -> Process:
        folder = self.folder = self.folder or self.workspace.task_folder()
        environment = self.workspace.environment(self.task, folder)
        try:
            words = launch.resolve(command, folder, self.workspace)
            with self._lock:
                self.checkpoint()
                self._left_input, self._cpu_seconds = False, 0.0
                self._process = start_process(words, folder, environment)
                return self._process
        except (OSError, ValueError) as error:
            reason = f"error={error.errno}, {error.strerror}" if isinstance(error, OSError) else error
            program = split_command(command)[0]
            raise self.stop(Ending.NOT_STARTED, f'Cannot run program "{program}": {reason}') from error

    def _start_thread(self, work: Callable[[], None]) -> None:
        def guarded() -> None:
            try:
                work()
            except Exception as error:
                self._crash = self._crash or (None if self._stopped else error)
                self.stop()

        self._threads.append(threading.Thread(target=guarded, daemon=True))
        self._threads[-1].start()

    def _chunks(self, pipe: IO[bytes], stream: Stream) -> Iterator[bytes]:
        while chunk := pipe.read(BLOCK_BYTES):
            self._last_activity = time.monotonic()
            self.bytes_written[stream] += len(chunk)
            yield chunk

    def _output(self, process: Process) -> Iterator[bytes]:
        assert process.stdout
        self._last_activity, self._waiting_for_output = time.monotonic(), True
        for chunk in self._chunks(process.stdout, "standard output"):
            self._waiting_for_output = False
            self.checkpoint()
            yield chunk
            self._last_activity, self._waiting_for_output = time.monotonic(), True
        process.wait()
        self._waiting_for_output = False

    def _feed(self, sink: IO[bytes], blocks: Iterator[bytes]) -> None:
        offered = accepted = 0
        broken = False
        with sink:
            while True:
                self._preparing_input = True
                block = next(blocks, None)
                self._last_activity, self._preparing_input = time.monotonic(), False
                if block is None or self._stopped:
                    return
                start, offered = offered, offered + len(block)
                try:
                    while not broken and accepted < offered:
                        count = sink.write(memoryview(block)[accepted - start :][:_STDIN_BUFFER])
                        accepted += count
                        self.bytes_read += count
                        self._last_activity = time.monotonic()
                except OSError:
                    broken = True
                if broken and offered > (accepted // _STDIN_BUFFER + 1) * _STDIN_BUFFER:
                    self._left_input = True
                    return
