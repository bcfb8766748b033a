"""Reads a submission's files, to send them to its container."""

import os
from collections.abc import Iterator
from pathlib import Path

from mrlab.course.observation import CannotRun, WorkSetup
from mrlab.course.sandbox.protocol import MB, MOST_SUBMITTED_BYTES, MOST_SUBMITTED_FILES, Submission

# No job needs these, and each can have thousands of files.
_LEFT_OUT = (".git", "__pycache__")
_SIGNS_OF_AN_ENVIRONMENT = {"pyvenv.cfg", "conda-meta"}


def pack(path: Path, setup: WorkSetup) -> Submission:
    """Takes a folder, or one file. Raises `CannotRun` if it is too large or cannot be read."""
    files: dict[bytes, bytes] = {}
    room, is_file = MOST_SUBMITTED_BYTES, path.is_file()
    for file in [path] if is_file else _files_in(path):
        name = file.name if is_file else file.relative_to(path).as_posix()
        room -= file.stat().st_size
        if room < 0 or len(files) == MOST_SUBMITTED_FILES:
            limit = f"{MOST_SUBMITTED_BYTES // MB} MB" if room < 0 else f"{MOST_SUBMITTED_FILES:,} files"
            raise CannotRun(f"The submission is larger than the limit of {limit}.", "Hand in the job without its data.")
        try:
            files[os.fsencode(name)] = file.read_bytes()
        except PermissionError:
            raise CannotRun(f"The submission's file {name!r} may not be read.") from None
    return Submission(files, is_file, setup)


def _files_in(folder: Path) -> Iterator[Path]:
    """Leaves out a link that leads out of the folder, since it could lead to the solution."""
    real = os.path.realpath(folder)

    def is_inside(path: Path) -> bool:
        return Path(os.path.realpath(path)).is_relative_to(real)

    for parent, folders, names in os.walk(folder):
        if Path(parent) != folder and _SIGNS_OF_AN_ENVIRONMENT & {*folders, *names}:
            folders.clear()
            continue
        # A walk follows no link to a folder, but it does follow Windows's junctions.
        folders[:] = sorted(name for name in folders if name not in _LEFT_OUT and is_inside(Path(parent, name)))
        yield from (file for name in sorted(names) if is_inside(file := Path(parent, name)) and os.path.isfile(file))
