"""Keeps the latest input, so that the line which the script is on can be worked out after a failure."""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

KEPT_BYTES = 4 << 20


class StandardInput:
    """Intercepts the reads from the file descriptor, one for each 8 KiB. Nothing runs for each line.

    The methods are replaced on Python's own stream objects, which keeps their fast paths and their types.
    """

    def __init__(self, stream: "Any", keeps_reader: bool) -> None:
        self._buffer, raw = stream.buffer, stream.buffer.raw
        self._read_into, self._read_all, self._close = raw.readinto, raw.readall, self._buffer.close
        raw.readinto, raw.readall, self._buffer.close = self._on_read_into, self._on_read_all, self._on_close
        self.chunks: "list[bytes]" = []
        self._kept_bytes = 0
        self.dropped_lines = 0
        self.was_read = False
        self.at_end = False
        self._unread_lines: "int | None" = None
        self._draining = False
        self._keeps_reader = keeps_reader
        # The frame that read last. It is kept only on request, since that also keeps its variables alive.
        self.reader: "FrameType | None" = None

    def lines_read(self) -> int:
        """Returns how many lines the script has been handed. The stream is of no use to the script afterwards."""
        unread = self._drain()
        return self.dropped_lines + sum(chunk.count(b"\n") for chunk in self.chunks) - unread

    def latest_line(self) -> bytes:
        return b"".join(chunk[-1000:] for chunk in self.chunks[-2:]).rstrip(b"\n").rpartition(b"\n")[2]

    def _on_read_into(self, target: "Any") -> "int | None":
        if self._draining:
            return 0
        size: "int | None" = self._read_into(target)
        if size is not None:
            self._keep(bytes(target[:size]))
            self.at_end = size == 0
        return size

    def _on_read_all(self) -> "bytes | None":
        data: "bytes | None" = self._read_all()
        if data is not None:
            self._keep(data)
            self.at_end = True
        return data

    def _on_close(self) -> None:
        """`exit()` and `with` close the stream before the failure is reported, which discards its buffers."""
        self._drain()
        self._close()

    def _keep(self, chunk: bytes) -> None:
        self.was_read = True
        self.reader = sys._getframe(2) if self._keeps_reader else None
        self.chunks.append(chunk)
        self._kept_bytes += len(chunk)
        while self._kept_bytes > KEPT_BYTES and len(self.chunks) > 1:
            oldest = self.chunks.pop(0)
            self._kept_bytes -= len(oldest)
            self.dropped_lines += oldest.count(b"\n")
        if self._kept_bytes > KEPT_BYTES:  # The script has read everything with one call.
            self.dropped_lines += chunk.count(b"\n", 0, len(chunk) - KEPT_BYTES)
            self.chunks, self._kept_bytes = [chunk[-KEPT_BYTES:]], KEPT_BYTES

    def _drain(self) -> int:
        """Counts the lines that wait in the stream's buffers, by reading them with the file descriptor cut off."""
        if self._unread_lines is None:
            self._unread_lines = 0
            self._draining = True
            for reader in self._readers() if self.was_read and not self.at_end else []:
                try:
                    for line in reader:
                        self._unread_lines += line.count("\n" if isinstance(line, str) else b"\n")
                except (ValueError, RuntimeError):
                    pass  # The reader was detached, or the last chunk ends inside a character.
        return self._unread_lines

    def _readers(self) -> "list[Any]":
        """Returns the buffer and every decoder on top of it, since many scripts make their own."""
        import codecs
        import gc

        wrapper = sys.modules["_io"].TextIOWrapper
        decoders = [item for item in gc.get_objects() if issubclass(type(item), (wrapper, codecs.StreamReader))]
        readers = []
        for decoder in decoders:
            try:
                if self._buffer in (getattr(decoder, "buffer", None), getattr(decoder, "stream", None)):
                    readers.append(decoder)
            except ValueError:
                pass  # It was detached.
        return [*readers, self._buffer]
