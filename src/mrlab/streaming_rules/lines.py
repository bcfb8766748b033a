"""Cuts bytes into lines, and lines into keys and values."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

# This is a record: its key and its value.
Pair = tuple[bytes, bytes]

BLOCK_BYTES = 256 * 1024
LONGEST_LINE = 64 * 1024 * 1024


class DataError(Exception):
    """The data makes the framework itself fail the task."""


def check_line_length(length: int) -> None:
    if length > LONGEST_LINE:
        raise DataError(f"A line is longer than {LONGEST_LINE >> 20} MiB, which is the local engine's limit.")


def unix_line_ends(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Turns CRLF and a lone CR into LF, wherever the chunks were cut."""
    after_return = False
    for chunk in filter(None, chunks):
        text = chunk.removeprefix(b"\n") if after_return else chunk
        after_return = chunk.endswith(b"\r")
        yield text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text


def line_blocks(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Yields the same text in blocks of whole lines, each line ending in LF."""
    unfinished = bytearray()
    for chunk in unix_line_ends(chunks):
        if end := chunk.rfind(b"\n") + 1:
            yield bytes(unfinished) + chunk[:end]
            unfinished.clear()
        unfinished += chunk[end:]
        check_line_length(len(unfinished))
    if unfinished:
        yield bytes(unfinished) + b"\n"


def join_pairs(pairs: Iterable[Pair], separator: bytes) -> bytes:
    """Joins records into lines. Hadoop writes the separator even before an empty value."""
    return b"\n".join([*map(separator.join, pairs), b""])


def java_text(data: bytes) -> str:
    """Decodes UTF-8 as Java does. Java replaces an encoded surrogate once, where Python replaces each of its bytes."""
    if b"\xed" in data:
        data = re.sub(rb"\xed[\xa0-\xbf][\x80-\xbf]?", b"\xff", data)
    return data.decode(errors="replace")


@dataclass(frozen=True)
class LineFormat:
    """Says how a line that a command writes is cut into a key and a value."""

    separator: bytes = b"\t"
    key_fields: int = 1

    def split(self, line: bytes) -> Pair:
        """Cuts a line into key and value. With too few separators, the whole line is the key."""
        fields = line.split(self.separator, self.key_fields)
        if len(fields) <= self.key_fields:
            return line, b""
        return line[: len(line) - len(fields[-1]) - len(self.separator)], fields[-1]

    def pairs(self, block: bytes) -> list[Pair]:
        lines = block.split(b"\n")[:-1]
        if self.key_fields == 1:
            return [line.partition(self.separator)[::2] for line in lines]
        return [self.split(line) for line in lines]

    def rejoin(self, block: bytes, separator: bytes) -> bytes:
        """Rewrites a block of lines with `separator` between each key and its value."""
        if separator == self.separator and len(separator) == 1:
            # Usually every line has its separator already. Dropping all other bytes shows that quickly.
            outline = b"\n" + block.translate(None, bytes(range(256)).translate(None, separator + b"\n"))
            counts = range(min(self.key_fields, len(outline)))
            if not any(b"\n" + separator * count + b"\n" in outline for count in counts):
                return block
        return join_pairs(self.pairs(block), separator)
