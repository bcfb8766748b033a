"""Unpacks a zip or tar archive that was given as input."""

import contextlib
import lzma
import re
import shutil
import stat
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

from mrlab.loading.formats import is_litter
from mrlab.model.errors import UsageError
from mrlab.model.job import InputFile
from mrlab.paths import display_path
from mrlab.streaming_rules.codecs import READ_ERRORS

MOST_MEMBERS = 20_000
# Reading a damaged archive raises one of these.
ARCHIVE_ERRORS = (*READ_ERRORS, zipfile.BadZipFile, tarfile.TarError, lzma.LZMAError, NotImplementedError, ValueError)
# Text shrinks to about a tenth. Past this size, an archive that grows a hundredfold is taken for a decompression bomb.
_HARMLESS_BYTES = 256 << 20
_MOST_GROWTH = 100
_ZIP_ENCRYPTED, _ZIP_UTF8_NAME = 0x1, 0x800
_BY_HAND = "Unpack it yourself if you trust it, and give mrlab the files."


class NeedsPassword(UsageError):
    """The archive is encrypted."""


@dataclass(frozen=True)
class Member:
    name: str
    size: int
    # This is None for a link or a device.
    open: Callable[[], IO[bytes] | None] | None


def unpack(archive: Path, zipped: bool, scratch: Path) -> list[InputFile]:
    """Returns the archive's files at any depth, by name. Each one's `original` is a path through the archive."""
    # A job sees the folder of each input file, and for the archive's top level that is the archive's own name.
    folder = scratch / (re.sub(r"(\.tar)?\.\w+$", "", archive.name).strip(".") or "archive")
    folder.mkdir(parents=True)
    room = min(max(_HARMLESS_BYTES, archive.stat().st_size * _MOST_GROWTH), shutil.disk_usage(folder).free // 2)
    shown, total = display_path(archive), 0
    files: dict[tuple[str, ...], InputFile] = {}
    try:
        for number, member in enumerate(members(archive, zipped), 1):
            total += member.size
            if total > room or number > MOST_MEMBERS:
                limit = f"{room >> 20:,} MB" if total > room else f"{MOST_MEMBERS:,} files"
                raise UsageError(f"{shown} unpacks to more than {limit}, so mrlab does not unpack it.", _BY_HAND)
            parts = tuple(part for part in re.split(r"[/\\]", member.name) if part not in ("", "."))
            if ".." in parts or re.match(r"[/\\]", member.name) or not folder.joinpath(*parts).is_relative_to(folder):
                raise UsageError(f"{shown} holds {member.name!r}, a path that leads out of the archive.", _BY_HAND)
            if not parts or any(part.startswith(("_", ".")) or is_litter(part) for part in parts):
                continue
            if not (source := member.open and member.open()):
                raise UsageError(f"{shown} holds {member.name!r}, which is a link or a device.", _BY_HAND)
            files[parts] = InputFile(folder.joinpath(*parts), archive.joinpath(*parts))
            files[parts].path.parent.mkdir(parents=True, exist_ok=True)
            with source, files[parts].path.open("xb") as target:
                shutil.copyfileobj(source, target)
    except FileExistsError as error:
        raise UsageError(f"{shown} holds two files named {Path(error.filename).name}.", _BY_HAND) from None
    except ARCHIVE_ERRORS as error:
        raise UsageError(
            f"{shown} cannot be unpacked: {getattr(error, 'strerror', None) or error}.",
            "If it is damaged, fetch it again. If another program can unpack it, give mrlab the files.",
        ) from None
    if not files:
        raise UsageError(f"There is no input file in {shown}.", "Hadoop skips names that start with _ or a dot.")
    return [files[parts] for parts in sorted(files)]


def members(path: Path, zipped: bool) -> Iterator[Member]:
    """Yields all that an archive holds but its folders. A member can be opened until the last has been yielded."""
    if zipped:
        with zipfile.ZipFile(path) as archive:
            yield from zip_members(archive, display_path(path))
    else:
        yield from _tar_members(path)


def zip_members(archive: zipfile.ZipFile, shown: str) -> Iterator[Member]:
    for entry in archive.infolist():
        if entry.flag_bits & _ZIP_ENCRYPTED:
            raise NeedsPassword(f"{shown} needs a password.", "Unpack it, and give mrlab the files.")
        name = entry.orig_filename
        if not entry.flag_bits & _ZIP_UTF8_NAME:
            name = decoded_name(name.encode("cp437"))
        if not name.endswith(("/", "\\")):
            is_link = stat.S_ISLNK(entry.external_attr >> 16)
            yield Member(name, entry.file_size, None if is_link else partial(archive.open, entry))


def _tar_members(path: Path) -> Iterator[Member]:
    with tarfile.open(path, encoding="utf-8") as archive:
        for entry in archive:
            if not entry.isdir():
                name = decoded_name(entry.name.encode(errors="surrogateescape"))
                yield Member(name, entry.size, partial(archive.extractfile, entry) if entry.isfile() else None)


def decoded_name(name: bytes) -> str:
    """Decodes a name whose encoding the archive does not state. macOS writes UTF-8, and Chinese Windows GBK."""
    for encoding in ("utf-8", "gbk"):
        with contextlib.suppress(UnicodeError):
            return name.decode(encoding)
    return name.decode("cp437")
