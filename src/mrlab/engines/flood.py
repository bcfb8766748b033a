"""Decides when a task's output is a flood, on any engine. An endless loop with a print in it would fill the disk."""

from typing import Literal

from mrlab.model.errors import MrlabError
from mrlab.model.job import Step
from mrlab.streaming_rules.properties import JobConf
from mrlab.watcher import Watcher

# This is Hadoop's own name for a limit on what one task writes. With -1 there is none.
WRITE_LIMIT = "mapreduce.task.local-fs.write-limit.bytes"

_MB = 10**6
# A task is reported once it has written this much, and this many times what it has read.
_REPORT_BYTES, _REPORT_RATIO = 20 * _MB, 1000
# It is stopped at these, which a job that pairs all of its records with each other rarely reaches.
_STOP_BYTES, _STOP_RATIO = 1000 * _MB, 10_000
_LOW_DISK_BYTES = 1000 * _MB

Stream = Literal["standard output", "standard error", "its output"]


class FloodGuard:
    """Watches the tasks of one step."""

    def __init__(self, step: Step, watcher: Watcher) -> None:
        conf = JobConf(step.properties)
        self._limit = conf.integer(WRITE_LIMIT, -1) if WRITE_LIMIT in conf else None
        self._watcher = watcher
        self._reported = False

    def check(self, task: str, stream: Stream, read: int, written: int, free: int | None) -> None:
        """Reports a task that floods, and raises `MrlabError` when it must be stopped. All amounts are in bytes.

        `free` is what is left on the disk that the stream is written to, or None if that is unknown.
        """
        amounts = f"{task} has written {written // _MB:,} MB to {stream}"
        # On a cluster a task's log can be seen before its first counters, so 0 may only mean that they have not come.
        amounts += f", from {read:,} bytes of input" if read else ""
        if free is not None and free < min(_LOW_DISK_BYTES, written // 4):
            raise MrlabError(
                f"The job was stopped before it filled the disk: {amounts}, and only {free // _MB:,} MB are left.",
                "If that much output is wrong, look for an endless loop that prints. If it is right, free some space.",
            )
        limit = max(_STOP_BYTES, _STOP_RATIO * read) if self._limit is None else self._limit
        if 0 <= limit < written:
            raise MrlabError(
                f"The job was stopped for flooding: {amounts}.",
                f"Look for an endless loop that prints. If that much output is right, add -D {WRITE_LIMIT}=-1.",
            )
        if not self._reported and written > max(_REPORT_BYTES, _REPORT_RATIO * read):
            self._reported = True
            self._watcher.note(f"This may be an endless loop: {amounts}. Ctrl-C stops the job.")
