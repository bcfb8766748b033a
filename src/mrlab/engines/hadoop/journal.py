"""Notes on this machine what a run has on a cluster, so that the next run can clear it up if mrlab is killed."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import filelock
import msgspec

from mrlab.engines.hadoop.run_folder import RunFolder
from mrlab.paths import cache_folder


class RunState(msgspec.Struct):
    cluster: str
    folder: RunFolder
    reader_marks: list[str]
    # These are the MapReduce jobs of the step that is running.
    jobs: list[str] = []
    succeeded: bool = False


class Journal:
    """A run holds its journal's lock for as long as it lives. The system releases it however the process ends."""

    def __init__(self, state: RunState) -> None:
        self.state = state
        self._file: Path | None = None
        self._lock: filelock.BaseFileLock | None = None
        with suppress(OSError):  # A home that cannot be written to must not fail the job.
            file = cache_folder("journals") / f"{state.folder.name}.json"
            self._lock = _lock_of(file)
            self._lock.acquire()
            self._file = file
        self.save()

    def save(self) -> None:
        if self._file:
            with suppress(OSError):
                draft = self._file.with_suffix(".draft")
                draft.write_bytes(msgspec.json.encode(self.state))
                draft.replace(self._file)

    def close(self, cleared: bool) -> None:
        """Unless the run is `cleared` up, the journal stays for the next run to find."""
        if self._file and self._lock:
            _release(self._file, self._lock, cleared)


def abandoned_runs(cluster: str) -> Iterator[RunState]:
    """Yields the runs whose mrlab has gone. A run's journal is deleted once the caller has dealt with it."""
    try:
        files = sorted(cache_folder("journals").glob("*.json"))
    except OSError:
        return
    for file in files:
        lock, cleared = _lock_of(file), False
        try:
            lock.acquire(blocking=False)
            state = msgspec.json.decode(file.read_bytes(), type=RunState)
        except (OSError, msgspec.DecodeError):  # This includes the time-out of a lock that a live run holds.
            lock.release()
            continue
        try:
            if state.cluster == cluster:
                yield state
                cleared = True
        finally:
            _release(file, lock, cleared)


def _lock_of(file: Path) -> filelock.BaseFileLock:
    return filelock.FileLock(file.with_suffix(".lock"), thread_local=False)


def _release(file: Path, lock: filelock.BaseFileLock, cleared: bool) -> None:
    with suppress(OSError):
        if cleared:
            file.unlink()
    lock.release()
    with suppress(OSError):
        if cleared:
            file.with_suffix(".lock").unlink()
