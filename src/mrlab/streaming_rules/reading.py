"""Reads the records of one split, as the lines that its mapper is fed."""

import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO

from mrlab.streaming_rules.codecs import READ_ERRORS, codec_of, open_decompressed
from mrlab.streaming_rules.lines import BLOCK_BYTES, DataError, LineFormat, check_line_length, line_blocks

_LINE_END = re.compile(rb"\r\n?|\n")


@dataclass(frozen=True, kw_only=True)
class InputFormat:
    # This ends a record. With None, a line end does.
    delimiter: bytes | None = None
    # Records of this many bytes or more are skipped.
    length_limit: int | None = None
    # Only NLineInputFormat sets this.
    lines_per_split: int | None = None
    # KeyValueTextInputFormat takes the key from the line. Otherwise the key is the line's offset.
    key_value: LineFormat | None = None
    # The mapper gets this between key and value. With None, it gets the value alone.
    key_separator: bytes | None = None
    offset_format: bytes = b"%d"

    def line(self, offset: int, record: bytes) -> bytes:
        key, value = self.key_value.split(record) if self.key_value else (self.offset_format % offset, record)
        return value + b"\n" if self.key_separator is None else key + self.key_separator + value + b"\n"


def read_split(
    file: Path,
    start: int,
    length: int,
    form: InputFormat,
    count_lines: Callable[[bytes], int] = lambda block: block.count(b"\n"),
) -> Iterator[tuple[bytes, int]]:
    """Yields blocks of whole lines, each with the number of its records."""
    compressed = codec_of(file) is not None
    # A compressed file goes whole to its first split.
    if compressed and (start or not length) and file.stat().st_size:
        return
    with _opened(file) as stream:
        end = None if compressed else start + length
        if form == InputFormat():
            for block in line_blocks(_chunks(stream, start, end)):
                yield block, count_lines(block)
        else:
            lines = (form.line(offset, record) for offset, record in _records(stream, start, end, form))
            while batch := list(islice(lines, 256)):
                yield b"".join(batch), len(batch)


def first_line_number(file: Path, start: int, form: InputFormat) -> int:
    """Returns the number, from 1, of the line where the split's first record starts."""
    if start == 0 or codec_of(file):
        return 1
    with file.open("rb") as stream:
        before = _record_after(stream, start, form.delimiter)
        stream.seek(0)
        return 1 + sum(block.count(b"\n") for block in line_blocks(_read(stream, before)))


def delimited(stream: IO[bytes], delimiter: bytes | None) -> Iterator[tuple[bytes, int]]:
    """Yields each record from here on, with the number of bytes that it and its delimiter take."""
    ending = re.compile(re.escape(delimiter)) if delimiter else _LINE_END
    text = b""
    while True:
        chunk = stream.read(max(4096, len(text)))
        text += chunk
        position = 0
        for match in ending.finditer(text):
            if chunk and match.end() == len(text):
                break  # It may be the first half of a CRLF.
            yield text[position : match.start()], match.end() - position
            position = match.end()
        text = text[position:]
        check_line_length(len(text))
        if not chunk:
            break
    if text:
        yield text, len(text)


@contextmanager
def _opened(file: Path) -> Iterator[IO[bytes]]:
    codec = codec_of(file)
    try:
        with open_decompressed(file) as stream:
            yield stream
    except READ_ERRORS as error:
        kind = f" as a {codec.suffix} file" if codec else ""
        raise DataError(f"The input {file} cannot be read{kind}: {error}.") from error


def _record_after(stream: IO[bytes], offset: int, delimiter: bytes | None) -> int:
    """Returns the offset of the first record that starts after `offset`."""
    stream.seek(offset)
    return offset + next(delimited(stream, delimiter), (b"", 0))[1]


def _read(stream: IO[bytes], count: int | None) -> Iterator[bytes]:
    while chunk := stream.read(BLOCK_BYTES if count is None else min(count, BLOCK_BYTES)):
        count = None if count is None else count - len(chunk)
        yield chunk


def _chunks(stream: IO[bytes], start: int, end: int | None) -> Iterator[bytes]:
    count = None
    if end is not None:
        begin = _record_after(stream, start, None) if start else 0
        count = _record_after(stream, end, None) - begin
        stream.seek(begin)
    chunks = _read(stream, count)
    if start == 0:
        yield next(chunks, b"").removeprefix(BOM_UTF8)
    yield from chunks


def _records(stream: IO[bytes], start: int, end: int | None, form: InputFormat) -> Iterator[tuple[int, bytes]]:
    if start:
        stream.seek(start)
    offset = start
    # The next split cannot see a delimiter that lies across its start, so the record after one belongs here.
    reach = len(form.delimiter) - 1 if form.delimiter else 0
    for record, size in delimited(stream, form.delimiter):
        if end is not None and offset > end + reach:
            return
        text = record.removeprefix(BOM_UTF8) if offset == 0 else record
        counted = size - len(record) + len(text)
        belongs_to_previous = start and offset == start
        if counted and not belongs_to_previous and (form.length_limit is None or counted < form.length_limit):
            yield offset, text
        offset += size
