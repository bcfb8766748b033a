"""Hands a job its input as lines of UTF-8 text, with archives unpacked and each CSV record on one line."""

import codecs
import io
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import IO

from mrlab.loading.csv_records import SpanningRecord, count_lines, split_at_spanning_records
from mrlab.loading.formats import START, is_litter, is_tar, is_zip, refuse_other_formats, zipped_document
from mrlab.loading.jobfile import JOB_FILE, QuotedLineBreaks
from mrlab.model.errors import UsageError
from mrlab.model.job import InputFile
from mrlab.paths import display_path
from mrlab.streaming_rules.codecs import READ_ERRORS, codec_of, open_decompressed
from mrlab.streaming_rules.listing import list_paths
from mrlab.text import counted, listed, shortened
from mrlab.watcher import Watcher

_CHUNK = 1 << 20
# UTF-32's little-endian mark begins with UTF-16's, so it comes first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
_COMPRESSED_TAR = (".tgz", ".tbz2", ".tbz", ".txz", ".tar.xz")


@dataclass(frozen=True)
class Conversion:
    """Says how input files become the lines that a job reads. A byte-order mark overrules `encoding`."""

    encoding: str | None = None
    skip_lines: int = 0
    # With None, a CSV record that spans lines is an error.
    quoted_line_breaks: QuotedLineBreaks | None = "keep"
    # True if `encoding` may be meant for the job's Java sources alone, so that input in UTF-8 must stay as it is.
    spares_utf8: bool = False
    # True if the job decodes its lines by itself.
    keeps_bytes: bool = False
    takes_sequence_files: bool = False

    def __post_init__(self) -> None:
        try:
            "x".encode(self.encoding or "utf-8")
        except (LookupError, UnicodeError):
            raise UsageError(
                f"{self.encoding!r} is not a text encoding.", "Try gbk, big5, cp1252 or latin-1."
            ) from None
        if self.skip_lines < 0:
            raise UsageError("--skip-lines must be 0 or more.")


def marked_encoding(start: bytes) -> str | None:
    """Returns the encoding that a file states with a byte-order mark."""
    return next((encoding for mark, encoding in _MARKS if start.startswith(mark)), None)


def is_surely_utf8(content: bytes) -> bool:
    """Some GBK text is also valid UTF-8, but only of letters that are neither Western Europe's nor Asia's."""
    text = content.decode(errors="replace")
    return "\ufffd" not in text and not "\xff" < max(text, default="") < "\u0800"


def save_pipe(path: Path, scratch: Path) -> Path:
    """Copies a pipe such as /dev/stdin to a file, since it can be read only once.

    Other paths are returned unchanged.
    """
    if not (path.is_fifo() or path.is_char_device()):
        return path
    scratch.mkdir(parents=True)
    with path.open("rb") as source, (scratch / path.name).open("wb") as target:
        shutil.copyfileobj(source, target)
    return scratch / path.name


def list_files(paths: Sequence[Path], properties: Mapping[str, str], watcher: Watcher) -> list[InputFile]:
    """Lists the files at these paths as Hadoop does, but leaves out those such as desktop.ini, which are not data."""
    files = list_paths(paths, properties)
    litter = [file for file in files if is_litter(file.name)]
    # A shell's `*` names them outright too, so only one that is named alone counts as data.
    if litter and (len(files) > 1 or files != list(paths)):
        names = listed(sorted({file.name.strip() for file in litter}))
        files = [file for file in files if not is_litter(file.name)]
        if not files:
            raise UsageError(
                f"There is no input file in {listed(map(str, paths))}, only {names}.", "Put the input there."
            )
        watcher.note(f"Skipping {names} in the input: a system or an editor left that there.")
    return [InputFile(file, file) for file in files]


def unpack_archives(files: Sequence[InputFile], scratch: Path, watcher: Watcher) -> list[InputFile]:
    """Replaces each zip or tar archive by its files."""
    unpacked = []
    for number, file in enumerate(files):
        with _open(file) as source:
            start = source.read(START)
        zipped = is_zip(start) and not codec_of(file.path) and not zipped_document(file.path)
        if zipped or is_tar(start) or file.path.name.lower().endswith(_COMPRESSED_TAR):
            from mrlab.loading.archives import unpack

            members = unpack(file.path, zipped, scratch / f"archive{number}")
            names = shortened(", ".join(member.path.name for member in members), 80)
            watcher.note(f"Unpacked {counted(len(members), 'file')} from {display_path(file.path)}: {names}")
            unpacked += members
        else:
            unpacked.append(file)
    return unpacked


def as_utf8(files: Sequence[Path], scratch: Path, encoding: str | None, skip_lines: int) -> list[InputFile]:
    return convert([InputFile(file, file) for file in files], scratch, Conversion(encoding, skip_lines))


def convert(files: Sequence[InputFile], scratch: Path, conversion: Conversion) -> list[InputFile]:
    """Converts the files that need it, and leaves the others where they are."""
    folders: dict[Path, int] = {}
    return [
        _convert(file, scratch / str(folders.setdefault(file.path.parent, len(folders))), conversion) for file in files
    ]


def _convert(file: InputFile, scratch: Path, conversion: Conversion) -> InputFile:
    with _open(file) as source:
        start = source.read(START)
    if conversion.takes_sequence_files and start.startswith(b"SEQ\x06"):
        return file
    refuse_other_formats(start, file.path, file.original)
    stated = None if conversion.spares_utf8 and conversion.encoding and _starts_as_utf8(file) else conversion.encoding
    encoding, wanted = marked_encoding(start) or codecs.lookup(stated or "utf-8").name, "utf-8"
    if conversion.keeps_bytes:
        encoding = wanted = "latin-1"
    path = file.path
    name = path.stem if codec_of(path) else path.name

    def pieces() -> Iterator[str | SpanningRecord]:
        chunks = _decoded(file, encoding, conversion.skip_lines)
        return chunks if conversion.quoted_line_breaks == "keep" else split_at_spanning_records(chunks, name)

    if encoding == wanted and not conversion.skip_lines and all(isinstance(piece, str) for piece in pieces()):
        return file
    # Jobs tell inputs apart by their file's and folder's names, so the copy keeps both.
    if codec_of(path):  # This folder keeps a.txt.gz apart from an a.txt beside it.
        scratch /= path.suffix.lstrip(".")
    copy = scratch / path.absolute().parent.name / name
    copy.parent.mkdir(parents=True, exist_ok=True)
    line = 1
    joined: list[int] = []
    with copy.open("w", encoding=wanted, newline="") as target:
        for piece in pieces():
            if isinstance(piece, str):
                line += count_lines(piece)
                target.write(piece)
            elif conversion.quoted_line_breaks == "space":
                first, *others = piece.lines
                joined += [line] * len(others)
                target.write(" ".join([first, *others]))
            else:
                raise _would_be_cut(file, line + conversion.skip_lines, piece)
    return replace(file, path=copy, skipped_lines=conversion.skip_lines, joined_lines=tuple(joined))


def _starts_as_utf8(file: InputFile) -> bool:
    """Goes by the first stretch of lines that is not plain ASCII. UTF-16 has zero bytes there."""
    with _open(file) as source:
        chunks = iter(lambda: source.read(_CHUNK) + source.readline(), b"")
        chunk = next((chunk for chunk in chunks if not chunk.isascii() or b"\0" in chunk), b"")
    return b"\0" not in chunk and is_surely_utf8(chunk)


def _decoded(file: InputFile, encoding: str, skip_lines: int) -> Iterator[str]:
    """Yields the text in chunks that end where a line does."""
    with _open(file) as source, io.TextIOWrapper(source, encoding, newline="") as text:
        try:
            for _ in islice(text, skip_lines):
                pass
            while chunk := text.read(_CHUNK) + text.readline(_CHUNK):
                if "\0" in chunk:
                    raise UnicodeError
                yield chunk
        except UnicodeError:
            raise _not_text(file, encoding) from None


def _would_be_cut(file: InputFile, line: int, record: SpanningRecord) -> UsageError:
    return UsageError(
        f"{display_path(file.original)}, line {line}, starts a CSV record with a line break inside quotes: "
        f"{shortened(record.text, 70)!r}\n"
        f"Hadoop reads lines, so it would cut the record into {len(record.lines)} pieces.",
        "Add `--quoted-line-breaks space` to join each such record into one line, or `--quoted-line-breaks keep` if "
        f'the job wants plain lines. To settle it for good, put quoted_line_breaks = "space" at the top of {JOB_FILE}.',
    )


def _not_text(file: InputFile, encoding: str) -> UsageError:
    shown = display_path(file.original)
    codecs.register_error("mrlab-nul", lambda error: ("\0", getattr(error, "end", 0)))
    with _open(file) as source, io.TextIOWrapper(source, encoding, errors="mrlab-nul") as text:
        try:
            number, line = next((number, line) for number, line in enumerate(text, 1) if "\0" in line)
        except UnicodeError as error:
            return UsageError(f"{shown} is not {encoding.upper()}: {error}.", "Give --encoding utf-16-le.")
    return UsageError(
        f"{shown}, line {number}, is not {encoding.upper()} text: " + line.strip()[:60].replace("\0", "\ufffd"),
        "Name the file's encoding with --encoding, and mrlab converts it: gbk for Chinese Windows, latin-1 or cp1252 "
        "for Western text, utf-16-le for UTF-16 with no byte-order mark.",
    )


@contextmanager
def _open(file: InputFile) -> Iterator[IO[bytes]]:
    try:
        with open_decompressed(file.path) as source:
            yield source
    except READ_ERRORS as error:
        reason = getattr(error, "strerror", None) or error
        raise UsageError(f"{display_path(file.original)} cannot be read: {reason}.") from None
