"""The one table of the compression formats that Hadoop reads by a file's suffix, and writes by a codec's name."""

import bz2
import gzip
import io
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Protocol, cast

from mrlab.model.errors import UsageError


class Compressor(Protocol):
    def compress(self, data: bytes, /) -> bytes: ...

    def flush(self) -> bytes: ...


@dataclass(frozen=True)
class Codec:
    suffix: str
    open: Callable[[Path], IO[bytes]]
    compressor: Callable[[], Compressor]
    splittable: bool = False


class _JavaGzip:
    """Compresses with zlib's gzip, but writes the header that Java writes on every system."""

    _HEADER = b"\x1f\x8b\x08\0\0\0\0\0\0\xff"

    def __init__(self) -> None:
        self._zlib = zlib.compressobj(wbits=31)
        self._header = self._HEADER + self._zlib.compress(b"")[len(self._HEADER) :]

    def compress(self, data: bytes, /) -> bytes:
        header, self._header = self._header, b""
        return header + self._zlib.compress(data)

    def flush(self) -> bytes:
        return self.compress(b"") + self._zlib.flush()


class _Inflater(io.RawIOBase):
    """Reads zlib streams, one after another. The standard library has no file type for them."""

    def __init__(self, path: Path) -> None:
        self._file = path.open("rb")
        self._zlib = zlib.decompressobj()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while data := self._zlib.unused_data or self._zlib.unconsumed_tail or self._file.read(64 * 1024):
            if self._zlib.eof:
                self._zlib = zlib.decompressobj()
            if text := self._zlib.decompress(data, len(buffer)):
                buffer[: len(text)] = text
                return len(text)
        if self._file.tell() and not self._zlib.eof:
            raise EOFError("the file ends before its compressed data does")
        return 0

    def close(self) -> None:
        self._file.close()
        super().close()


def _open_gzip(path: Path) -> IO[bytes]:
    if not path.stat().st_size:
        raise EOFError("it is empty")
    return cast(IO[bytes], gzip.open(path))


def _open_bzip2(path: Path) -> IO[bytes]:
    return bz2.open(path) if path.stat().st_size else io.BytesIO()


_GZIP = Codec(".gz", _open_gzip, _JavaGzip)
_BZIP2 = Codec(".bz2", _open_bzip2, bz2.BZ2Compressor, splittable=True)
_DEFLATE = Codec(".deflate", lambda path: io.BufferedReader(_Inflater(path)), zlib.compressobj)

BY_CLASS = {
    f"org.apache.hadoop.io.compress.{name}Codec": codec
    for name, codec in [("Gzip", _GZIP), ("BZip2", _BZIP2), ("Default", _DEFLATE), ("Deflate", _DEFLATE)]
}
# Reading a missing, damaged or truncated file raises one of these.
READ_ERRORS = (OSError, EOFError, zlib.error)


def open_decompressed(file: Path) -> IO[bytes]:
    codec = codec_of(file)
    return codec.open(file) if codec else file.open("rb")


def codec_of(file: Path) -> Codec | None:
    """Chooses a codec by the file's suffix, as Hadoop does."""
    if file.suffix in (".snappy", ".lz4", ".zst"):
        raise UsageError(
            f"mrlab does not read {file.suffix} files, such as {file}.",
            "Unpack it first, or name it by an hdfs:// address on a cluster that has the codec. The lab has Snappy "
            "and LZ4 with Hadoop 3: set MRLAB_HADOOP=3.",
        )
    return next((codec for codec in BY_CLASS.values() if codec.suffix == file.suffix), None)
