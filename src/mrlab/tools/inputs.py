"""Hands a job its input as UTF-8, without the lines that the user asked to skip."""

import codecs
import io
import shutil
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import IO

from mrlab.model.errors import UsageError
from mrlab.model.paths import shown

_CHUNK = 1 << 20
_PACKED = (".gz", ".bz2")
# UTF-32's little-endian mark begins with UTF-16's, so it comes first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)


@dataclass(frozen=True)
class InputFile:
    path: Path  # what the job reads
    original: Path | None = None  # what the user named, unless a step wrote it
    skipped_lines: int = 0


def marked_encoding(start: bytes) -> str | None:
    """The encoding that a file states with a byte-order mark."""
    return next((encoding for mark, encoding in _MARKS if start.startswith(mark)), None)


def save_pipe(path: Path, scratch: Path) -> Path:
    """A pipe, such as /dev/stdin, can be read only once, and Hadoop needs a file."""
    if not (path.is_fifo() or path.is_char_device()):
        return path
    scratch.mkdir(parents=True)
    with path.open("rb") as source, (scratch / path.name).open("wb") as target:
        shutil.copyfileobj(source, target)
    return scratch / path.name


def as_utf8(files: Sequence[Path], scratch: Path, encoding: str | None, skip_lines: int) -> list[InputFile]:
    """A file that needs no change is read where it lies. A byte-order mark overrules `encoding`."""
    try:
        "x".encode(encoding or "utf-8")
    except (LookupError, UnicodeError):
        raise UsageError(f"{encoding!r} is not a text encoding.", "Try gbk, big5, cp1252 or latin-1.") from None
    if skip_lines < 0:
        raise UsageError("--skip-lines must be 0 or more.")
    folders: dict[Path, int] = {}
    return [
        _prepare(file, scratch / str(folders.setdefault(file.parent, len(folders))), encoding or "utf-8", skip_lines)
        for file in files
    ]


def _prepare(file: Path, scratch: Path, encoding: str, skip_lines: int) -> InputFile:
    with _unpacked(file) as source:
        encoding = marked_encoding(source.read(4)) or codecs.lookup(encoding).name
    if encoding == "utf-8" and not skip_lines:
        for _ in _decoded(file, encoding, 0):
            pass
        return InputFile(file, file)
    # Jobs tell inputs apart by their file's and folder's names, so the copy keeps both.
    copy = scratch / file.suffix.lstrip(".") if file.suffix in _PACKED else scratch
    copy = copy / file.absolute().parent.name / (file.stem if file.suffix in _PACKED else file.name)
    copy.parent.mkdir(parents=True, exist_ok=True)
    with copy.open("w", encoding="utf-8", newline="") as target:
        target.writelines(_decoded(file, encoding, skip_lines))
    return InputFile(copy, file, skip_lines)


def _decoded(file: Path, encoding: str, skip_lines: int) -> Iterator[str]:
    with _unpacked(file) as source, io.TextIOWrapper(source, encoding, newline="") as text:
        try:
            for _ in islice(text, skip_lines):
                pass
            while chunk := text.read(_CHUNK):
                if "\0" in chunk:
                    raise UnicodeError
                yield chunk
        except UnicodeError:
            raise _not_text(file, encoding) from None


def _not_text(file: Path, encoding: str) -> UsageError:
    codecs.register_error("mrlab-nul", lambda error: ("\0", getattr(error, "end", 0)))
    with _unpacked(file) as source, io.TextIOWrapper(source, encoding, errors="mrlab-nul") as text:
        try:
            number, line = next((number, line) for number, line in enumerate(text, 1) if "\0" in line)
        except UnicodeError as error:
            return UsageError(f"{shown(file)} is not {encoding.upper()}: {error}.", "Give --encoding utf-16-le.")
    return UsageError(
        f"{shown(file)}, line {number}, is not {encoding.upper()} text: " + line.strip()[:60].replace("\0", "\ufffd"),
        "Name the file's encoding with --encoding, and mrlab converts it: gbk for Chinese Windows, latin-1 or cp1252 "
        "for Western text, utf-16-le for UTF-16 with no byte-order mark. Save a spreadsheet as CSV first.",
    )


@contextmanager
def _unpacked(file: Path) -> Iterator[IO[bytes]]:
    """By suffix, as Hadoop chooses its codec."""
    opener = import_module("gzip" if file.suffix == ".gz" else "bz2").open if file.suffix in _PACKED else open
    try:
        with opener(file, "rb") as source:
            yield source
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise UsageError(f"{shown(file)} cannot be read: {reason}.") from None
