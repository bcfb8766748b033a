"""Makes temporary folders that a later run removes, if their own run was killed before it could."""

import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

if sys.platform != "win32":
    import fcntl

# The owner of a folder keeps this file in it open and locked. The system lets go of it when that process ends.
_IN_USE = ".mrlab-in-use"


@contextmanager
def scratch_folder() -> Iterator[Path]:
    _remove_abandoned_folders(tempfile.gettempdir())
    with (
        tempfile.TemporaryDirectory(prefix="mrlab-", ignore_cleanup_errors=True) as folder,
        open(Path(folder, _IN_USE), "wb", buffering=0) as mark,
    ):
        # The mark stays empty until it is locked, and on a disk that has no locks. Nobody removes such a folder.
        with suppress(OSError):
            if sys.platform != "win32":
                fcntl.flock(mark, fcntl.LOCK_EX)
            mark.write(b"locked")
        yield Path(folder)


def remove_folder(folder: Path) -> None:
    """Removes as much of a temporary folder as can be removed."""
    shutil.rmtree(folder, onerror=_remove_read_only)


@cache
def _remove_abandoned_folders(parent: str) -> None:
    for mark in Path(parent).glob(f"mrlab-*/{_IN_USE}"):
        with suppress(OSError):  # Its owner is alive, or it is another user's.
            if mark.stat().st_size:
                _claim(mark)
                remove_folder(mark.parent)


def _claim(mark: Path) -> None:
    """Raises `OSError` unless the mark is this user's, and the process that made it has ended."""
    if sys.platform == "win32":
        mark.unlink()  # Windows cannot delete an open file.
    elif mark.parent.lstat().st_uid != os.getuid():
        raise PermissionError
    else:
        with mark.open("r+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)


def _remove_read_only(remove: Callable[[str], object], path: str, _: object) -> None:
    """Windows does not delete a read-only file, such as a shipped one."""
    if sys.platform == "win32":
        with suppress(OSError):
            os.chmod(path, 0o700)
            remove(path)
