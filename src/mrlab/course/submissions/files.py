"""Lists the files of a folder or an archive, and copies a student's into a scratch folder, within limits."""

import errno
import os
import re
import shutil
import stat
import sys
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from pathlib import Path
from typing import IO, Self

from mrlab.loading.archives import ARCHIVE_ERRORS, MOST_MEMBERS, Member, NeedsPassword, decoded_name
from mrlab.loading.formats import is_litter
from mrlab.loading.scripts import INTERPRETERS
from mrlab.loading.shipping import LARGEST_FILE
from mrlab.text import shortened

# A jar with all its libraries fits. Any other file that is too large for `run` to ship is taken for data or a video.
LARGEST_ARCHIVE = 200 << 20
MOST_BYTES = 500 << 20
MOST_LEVELS = 30

# A hidden file of this name stands for each folder, so that a student whose folder is empty still gets a mark.
FOLDER_MARK = ".folder"
CODE_SUFFIXES = (*INTERPRETERS, ".java", ".jar")
ARCHIVE_SUFFIX = re.compile(r"\.(zip|rar|7z|tgz|tar(\.(gz|bz2|xz))?)$", re.IGNORECASE)

_TOOL_FOLDERS = {"__pycache__", "node_modules", "site-packages", "venv"}
_NOT_IN_NAMES = re.compile(r'[<>:"/\\|?*\x00-\x1f\x7f]|[. ]+$')
_DEVICE_NAME = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\..*)?", re.IGNORECASE)
_LONGEST_NAME = 150
# These errors come from the teacher's machine, so they must not cost a student any marks.
_MACHINE_ERRORS = {errno.ENOSPC, errno.EDQUOT, errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.EACCES, errno.EIO}


class CannotUnpack(Exception):
    """The message completes a sentence that starts with the name of the archive or the submission."""


@dataclass(frozen=True)
class File:
    parts: tuple[str, ...]
    size: int
    # This is None for a link or a device.
    open: Callable[[], IO[bytes] | None] | None

    def at(self, *parts: str) -> Self:
        return replace(self, parts=parts)

    @property
    def leads_out(self) -> bool:
        return ".." in self.parts or bool(re.fullmatch(r"|[A-Za-z]:", self.parts[0]))

    @property
    def is_clutter(self) -> bool:
        return any(map(_is_clutter, self.parts))


def archive_files(members: Iterable[Member]) -> Iterator[File]:
    """The first part of an absolute path is empty."""
    for member in members:
        first, *rest = re.split(r"[/\\]+", unicodedata.normalize("NFC", member.name))
        if parts := tuple(part for part in (first, *rest) if part != "."):
            yield File(parts, member.size, member.open)


def folder_files(folder: Path) -> Iterator[File]:
    """Follows no link, so that no submission reaches a file of the teacher's."""
    waiting: list[tuple[str, tuple[str, ...]]] = [(str(folder), ())]
    for path, above in waiting:
        try:
            entries = sorted(os.scandir(path), key=lambda entry: entry.name)
        except OSError as error:
            if not above:
                raise
            yield File((*above, "…"), 0, partial(_raise, error))
            continue
        for entry in entries:
            # An unzip program that does not know GBK leaves its bytes in the names.
            parts = (*above, unicodedata.normalize("NFC", decoded_name(os.fsencode(entry.name))))
            status = entry.stat(follow_symlinks=False)
            if _is_clutter(parts[-1]):
                continue
            if stat.S_ISREG(status.st_mode):
                yield File(parts, status.st_size, partial(_open, entry.path))
            elif not stat.S_ISDIR(status.st_mode) or _is_junction(status) or len(parts) > 2 * MOST_LEVELS:
                yield File(parts, 0, None)
            else:
                waiting.append((entry.path, parts))
                yield File((*parts, FOLDER_MARK), 0, None)


def storable(name: str, devices_too: bool = sys.platform == "win32") -> str:
    """Returns a name that Windows, macOS and Linux can all store. Only Windows minds a name such as aux.py."""
    name = _NOT_IN_NAMES.sub("_", name) or "_"
    if len(name.encode(errors="replace")) > _LONGEST_NAME:
        stem, suffix = os.path.splitext(name)
        name = stem.encode(errors="replace")[: _LONGEST_NAME - 40].decode(errors="ignore") + "…" + suffix[:8]
    return f"_{name}" if devices_too and _DEVICE_NAME.fullmatch(name) else name


def free_path(path: Path) -> Path:
    others = (path.with_name(f"{path.stem} ({number}){path.suffix}") for number in count(2))
    return next(each for each in others if not each.exists()) if path.exists() else path


class Copier:
    """Copies files. All its calls share one allowance, so archives within archives get no more than one would."""

    def __init__(self) -> None:
        self._bytes = self._files = 0
        # Each of these sentences names a file that was left out or renamed.
        self.notes: list[str] = []

    def copy(self, files: Iterable[File], folder: Path) -> None:
        """Raises `CannotUnpack`. Of two files with one path the later counts, as it does in an unzip program."""
        written: dict[tuple[str, ...], Path] = {}
        folder.mkdir()
        try:
            for file in files:
                name = shortened("/".join(file.parts), 100)
                if file.leads_out:
                    raise CannotUnpack(f"holds {name}, a path that leads out of it")
                if file.is_clutter:
                    continue
                if reason := self._reason_to_leave_out(file):
                    self.notes.append(f"{name} was left out, since it {reason}.")
                else:
                    written[file.parts] = self._write(file, written.get(file.parts) or self._target(file, folder))
        except NeedsPassword:
            raise CannotUnpack("needs a password") from None
        except ARCHIVE_ERRORS as error:
            if getattr(error, "errno", None) in _MACHINE_ERRORS:
                raise
            raise CannotUnpack(f"cannot be unpacked ({getattr(error, 'strerror', None) or error})") from None

    def _reason_to_leave_out(self, file: File) -> str | None:
        is_archive = ARCHIVE_SUFFIX.search(file.parts[-1]) or file.parts[-1].endswith(".jar")
        largest = LARGEST_ARCHIVE if is_archive else LARGEST_FILE
        self._files += 1
        self._bytes += file.size if file.size <= largest else 0
        if self._files > MOST_MEMBERS:
            raise CannotUnpack(f"holds more than {MOST_MEMBERS:,} files")
        if self._bytes > MOST_BYTES:
            raise CannotUnpack(f"holds more than {MOST_BYTES >> 20} MB")
        if file.size > largest:
            return f"is larger than {largest >> 20} MB"
        if len(file.parts) > MOST_LEVELS:
            return f"lies more than {MOST_LEVELS} folders deep"
        return None if file.open else "is a link or a device"

    def _target(self, file: File, folder: Path) -> Path:
        wanted = folder.joinpath(*map(storable, file.parts))
        if (target := free_path(wanted)) != wanted:
            self.notes.append(f"{file.parts[-1]} was renamed {target.name}, since its name was taken.")
        return target

    def _write(self, file: File, target: Path) -> Path:
        target.parent.mkdir(parents=True, exist_ok=True)
        if source := file.open and file.open():
            with source, target.open("wb") as copy:
                shutil.copyfileobj(source, copy)
        return target


def _is_clutter(name: str) -> bool:
    return (name.startswith(".") and name != "..") or name in _TOOL_FOLDERS or is_litter(name)


def _is_junction(status: os.stat_result) -> bool:
    """True for the kind of link to a folder that Windows reports as a folder."""
    return bool(getattr(status, "st_reparse_tag", 0) == 0xA0000003)


def _open(path: str) -> IO[bytes]:
    return open(path, "rb")


def _raise(error: OSError) -> None:
    raise error
