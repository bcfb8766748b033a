"""Runs each submission in a container of its own, which sees nothing but the submission and its input.

Outside are `containers` and `image`, which call Docker, and `client`, which is the marker's `Work`. Inside are `server`
and `worker`. `protocol` has the limits, and the messages between the two sides.
"""

import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Self

from mrlab.course.observation import CannotRun, RunRequest, Variation, Work, WorkSetup
from mrlab.course.sandbox.client import ServedWork
from mrlab.course.sandbox.protocol import MB, MOST_MEMORY
from mrlab.model.errors import MrlabError
from mrlab.scratch import scratch_folder
from mrlab.watcher import Watcher

if TYPE_CHECKING:
    from mrlab.course.assignment import Assignment


class Sandbox:
    """Builds its image if need be, with the Python packages that `assignment` names. Several threads may use it.

    Raises `MrlabError` if there is no Docker that can confine a submission.
    """

    def __init__(self, watcher: Watcher, assignment: "Assignment | None" = None) -> None:
        # Each container imports this package too, and has no use for these.
        from mrlab.course.sandbox.containers import Containers
        from mrlab.course.sandbox.contents import packages_of

        self._containers = Containers(packages_of(assignment) if assignment else [], watcher)
        # This many submissions can run at once.
        self.capacity = self._containers.capacity
        self._running: set[ServedWork] = set()
        self._closed = False
        self._lock = threading.Lock()
        if problem := self._try_a_sound_job():
            raise MrlabError("The container for submissions cannot run even a sound job.", problem)

    @contextmanager
    def work(self, path: Path, setup: WorkSetup) -> Iterator[Work]:
        """Takes a folder or one file. Only the work's `observe` raises `CannotRun`, and never for a fault of Docker."""
        work = ServedWork(self._containers.start, path, setup, f"{MOST_MEMORY // MB:,} MB")
        with self._lock:
            if self._closed:
                raise CancelledError
            self._running.add(work)
        try:
            yield work
        finally:
            work.close()
            with self._lock:
                self._running.discard(work)

    def close(self) -> None:
        """Stops all work, whose `observe` then raises `CancelledError`, and waits until its containers are gone."""
        with self._lock:
            self._closed = True
            running = list(self._running)
        for work in running:
            work.stop()
        for work in running:
            work.close()

    def _try_a_sound_job(self) -> str:
        """Returns what goes wrong. If Docker or the image were at fault, each student would otherwise get zero."""
        request = RunRequest(files={"input.txt": ["key\tvalue"]}, variation=Variation())
        with scratch_folder() as scratch, self.work(scratch, WorkSetup(seconds=60)) as work:
            for name in ("mapper.py", "reducer.py"):
                (scratch / name).write_bytes(b"print(input())\n")
            try:
                (seen,) = work.observe([request])
            except CannotRun as error:
                return str(error)
        if seen.failure:
            return f"{seen.failure.cause}\n{seen.failure.error_output}"
        return "" if seen.rows == [b"key\tvalue"] else f"Its result was {seen.rows}."

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
