"""Runs a step's tasks side by side, watches them, and stops them all when one fails."""

import shutil
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from dataclasses import replace
from queue import Empty, SimpleQueue
from typing import NoReturn, TypeVar

from mrlab.engines.flood import FloodGuard
from mrlab.engines.local.attempt import Attempt, Stopped
from mrlab.engines.local.splits import cores
from mrlab.engines.local.stderr import TaskCounters
from mrlab.engines.local.workspace import Workspace
from mrlab.model.errors import MrlabError
from mrlab.model.failure import Ending, StepFailed, Task
from mrlab.model.result import TaskLog
from mrlab.scratch import remove_folder
from mrlab.streaming_rules.lines import DataError
from mrlab.watcher import Watcher

T = TypeVar("T")

_TICK = 0.05
# This is how long a failure waits for the tasks numbered before it, so that the same one is reported each time.
_GRACE = 0.5
_CLEANUP = 5.0
_MOST_LOGS = 1000
_SILENT_SECONDS_REPORTED = 6


class Scheduler:
    """Counters and logs add up over all calls of `run`, and `seconds` limits those calls together.

    Time in which the tasks wait for a core does not count, so that a busy machine makes no sound job hang.
    """

    def __init__(self, workspace: Workspace, seconds: float | None, cancel: threading.Event, watcher: Watcher) -> None:
        self._watcher = watcher
        self._flood_guard = FloodGuard(workspace.plan.step, watcher)
        self._reported_silence = False
        self._cancel = cancel
        self.counters = TaskCounters()
        self._workspace = workspace
        self._seconds = seconds
        self._began = time.monotonic()
        self._seconds_without_a_core = 0.0
        self._logs: dict[Task, str] = {}

    @property
    def logs(self) -> tuple[TaskLog, ...]:
        return tuple(TaskLog(str(task), text) for task, text in sorted(self._logs.items()))

    def clock(self) -> float:
        return time.monotonic() - self._began

    def run(self, tasks: Sequence[Task], work: Callable[[Attempt], T], progress: Callable[[float], None]) -> list[T]:
        """Raises `StepFailed` for the first task that fails."""
        waiting = deque(tasks)
        running: dict[Attempt, threading.Thread] = {}
        ended: SimpleQueue[tuple[Attempt, Exception | None]] = SimpleQueue()
        results: dict[Task, T] = {}
        failed: Attempt | None = None

        def perform(attempt: Attempt) -> None:
            crash = None
            try:
                results[attempt.task] = finish(attempt, work)
            except Stopped:
                pass
            except Exception as error:
                crash = error
            ended.put((attempt, crash))

        try:
            while waiting or running:
                if self._cancel.is_set():
                    raise CancelledError
                while waiting and len(running) < cores():
                    attempt = Attempt(waiting.popleft(), self._workspace)
                    running[attempt] = threading.Thread(target=perform, args=[attempt], daemon=True)
                    running[attempt].start()
                try:
                    attempt, crash = ended.get(timeout=_TICK)
                except Empty:
                    pass
                else:
                    if crash:
                        raise crash
                    if not attempt.incident:
                        del running[attempt]
                        self._keep(attempt)
                self._watch(list(running))
                if failed := self._first_failure(running):
                    break
                progress((len(tasks) - len(waiting) - sum(1 - each.progress for each in running)) / len(tasks))
        finally:
            _stop_all(running)
        if failed:
            self._fail(failed, list(running))
        return [results[task] for task in tasks]

    def _watch(self, attempts: list[Attempt]) -> None:
        for attempt in attempts:
            attempt.watch()
            self._watch_for_silence(attempt)
            self._watch_for_flood(attempt)
        if attempts and self._seconds is not None:
            waited = self._seconds_without_a_core + max(attempt.seconds_without_a_core for attempt in attempts)
            if self.clock() - waited > self._seconds:
                attempts[0].interrupt(Ending.TIMEOUT, f"The step was stopped after {self._seconds:g} seconds.")

    def _watch_for_silence(self, attempt: Attempt) -> None:
        if attempt.silent_seconds > _SILENT_SECONDS_REPORTED and not self._reported_silence:
            self._reported_silence = True
            limit = self._workspace.plan.conf.timeout_seconds()
            ending = f"It is stopped after {limit:g} s of silence (mapreduce.task.timeout); " if limit > 0 else ""
            self._watcher.note(
                f"The job is not advancing: the {attempt.role} of {attempt.task} has neither read nor written for "
                f"{_SILENT_SECONDS_REPORTED} s, so it is slow or stuck. {ending}Ctrl-C stops it now."
            )

    def _watch_for_flood(self, attempt: Attempt) -> None:
        for stream, written in list(attempt.bytes_written.items()):
            # Of standard error only the end is kept, so it takes no disk.
            free = shutil.disk_usage(self._workspace.folder).free if stream == "standard output" else None
            try:
                self._flood_guard.check(str(attempt.task), stream, attempt.bytes_read, written, free)
            except MrlabError as flood:
                attempt.interrupt(Ending.FLOOD, str(flood))

    def _first_failure(self, running: dict[Attempt, threading.Thread]) -> Attempt | None:
        if not any(attempt.incident for attempt in running):
            return None
        deadline = time.monotonic() + _GRACE
        for attempt, thread in running.items():
            if not attempt.incident:
                thread.join(max(0, deadline - time.monotonic()))
            if attempt.incident:
                break
        return attempt

    def _keep(self, attempt: Attempt) -> None:
        self._seconds_without_a_core += attempt.seconds_without_a_core
        self.counters.update(attempt.counters)
        self.counters.update(attempt.errors.counters)
        if attempt.errors.log and len(self._logs) < _MOST_LOGS:
            self._logs[attempt.task] = attempt.errors.log

    def _fail(self, failed: Attempt, attempts: list[Attempt]) -> NoReturn:
        assert failed.incident
        for attempt in attempts:
            self._keep(attempt)
        raise StepFailed(replace(failed.incident, stderr=failed.errors.log, logs=self.logs))


def finish(attempt: Attempt, work: Callable[[Attempt], T]) -> T:
    """Does the work, and leaves nothing of the attempt running. Raises `Stopped` if it failed."""
    try:
        return work(attempt)
    except DataError as error:
        raise attempt.fail(str(error)) from error
    except OSError as error:
        raise attempt.fail(f"{error}. The task's files are in {attempt.workspace.folder}.") from error
    finally:
        attempt.finish_command()
        if attempt.folder:
            remove_folder(attempt.folder)


def _stop_all(running: dict[Attempt, threading.Thread]) -> None:
    for attempt in running:
        attempt.stop()
    deadline = time.monotonic() + _CLEANUP
    for thread in running.values():
        if thread.is_alive():
            thread.join(max(0, deadline - time.monotonic()))
