"""Keeps a batch's seed, marks and reports in its output folder, and never writes over anyone else's file."""

import hashlib
import json
import os
import tempfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import filelock
import msgspec
from msgspec.structs import replace

from mrlab.course.reports.gradebook import Grade
from mrlab.model.errors import MrlabError, UsageError
from mrlab.paths import display_path

STATE_FOLDER = ".mrlab-grade"


class _Batch(msgspec.Struct, frozen=True, kw_only=True):
    assignment: str = ""
    seed: int | None = None
    # This has the digests of the reports, by path. While one is being replaced, it has the old and the new.
    written: dict[str, list[str]] = {}


class OutputFolder:
    """Reading a folder, and checking it, make nothing on the disk."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._state = path / STATE_FOLDER

    @property
    def seed(self) -> int | None:
        return self._batch.seed

    def check(self, assignment: str, names: Collection[str]) -> None:
        """Refuses a folder in which reports with these paths would replace anything that cannot be made again."""
        batch, shown = self._batch, display_path(self.path)
        if batch.assignment not in ("", assignment):
            raise UsageError(
                f"{shown} has the grades for {batch.assignment}.", f"Name another --output for {assignment}."
            )
        for path in (self.path / name for name in names):
            if file := next((parent for parent in path.parents if parent.is_file()), None):
                raise UsageError(
                    f"{display_path(file)} is a file, and mrlab needs a folder there.", "Name another --output."
                )
        for name in names:
            if os.path.lexists(self.path / name) and not self._is_as_written(name, batch):
                raise UsageError(
                    f"{display_path(self.path / name)} "
                    + ("has changed since mrlab wrote it." if name in batch.written else "was not written by mrlab."),
                    "Rename it or move it, and run this again. Nothing was overwritten, and marks so far are kept.",
                )

    @contextmanager
    def claimed(self, assignment: str, seed: int) -> Iterator[None]:
        """Keeps other runs out, and stores the seed with which an interrupted batch goes on."""
        self._state.mkdir(parents=True, exist_ok=True)
        try:
            lock = filelock.FileLock(self._state / "lock").acquire(blocking=False)
        except filelock.Timeout:
            raise MrlabError(
                f"Another mrlab is grading into {display_path(self.path)}.", "Wait for it to end."
            ) from None
        with lock:
            self._store(replace(self._batch, assignment=assignment, seed=seed))
            yield

    def saved_grade(self, key: str) -> Grade | None:
        with suppress(FileNotFoundError, ValueError, msgspec.ValidationError):
            return msgspec.convert(json.loads((self._state / f"{key}.json").read_bytes()), Grade)
        return None

    def save_grade(self, key: str, grade: Grade) -> None:
        # A job's output may be no valid text. The json module stores that, and msgspec does not.
        self._write(self._state / f"{key}.json", json.dumps(msgspec.to_builtins(grade)).encode())

    def write_reports(self, reports: Mapping[str, bytes]) -> list[str]:
        """Returns the earlier reports that it removed, since this batch has no such student or sheet."""
        batch = self._batch
        self.check(batch.assignment, reports)
        digests = {name: [_digest(content)] for name, content in reports.items()}
        both = {name: [*batch.written.get(name, ()), *digest] for name, digest in digests.items()}
        self._store(replace(batch, written=batch.written | both))
        # These go first, since on Windows and macOS a new name may differ from one of them only in case.
        stale = [name for name in batch.written if name not in reports and self._is_as_written(name, batch)]
        for name in stale:
            (self.path / name).unlink()
        for name, content in reports.items():
            try:
                self._write(self.path / name, content)
            except PermissionError:
                raise MrlabError(
                    f"{display_path(self.path / name)} cannot be written.",
                    "If it is open in Excel, close it. Then run this again: the marks are kept.",
                ) from None
        self._store(replace(batch, written=digests))
        return stale

    @property
    def _batch(self) -> _Batch:
        with suppress(FileNotFoundError, NotADirectoryError, msgspec.DecodeError):
            return msgspec.json.decode((self._state / "batch.json").read_bytes(), type=_Batch)
        return _Batch()

    def _store(self, batch: _Batch) -> None:
        self._write(self._state / "batch.json", msgspec.json.encode(batch))

    def _is_as_written(self, name: str, batch: _Batch) -> bool:
        path = self.path / name
        known = [digest for other, each in batch.written.items() if other.lower() == name.lower() for digest in each]
        return path.is_file() and not path.is_symlink() and _digest(path.read_bytes()) in known

    def _write(self, path: Path, content: bytes) -> None:
        """Writes the file whole or not at all."""
        path.parent.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self._state) as scratch:
            Path(scratch, "draft").write_bytes(content)
            Path(scratch, "draft").replace(path)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
