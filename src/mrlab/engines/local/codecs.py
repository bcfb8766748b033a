"""The compression formats that Hadoop reads by a file's suffix, and writes by a codec's name."""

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
    """zlib's gzip, with the header that Java writes on every system."""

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
    import gzip

    if not path.stat().st_size:
        raise EOFError("it is empty")
    return cast(IO[bytes], gzip.open(path))


def _open_bzip2(path: Path) -> IO[bytes]:
    import bz2

    return bz2.open(path) if path.stat().st_size else io.BytesIO()


def _bzip2_compressor() -> Compressor:
    import bz2

    return bz2.BZ2Compressor()


_GZIP = Codec(".gz", _open_gzip, _JavaGzip)
_BZIP2 = Codec(".bz2", _open_bzip2, _bzip2_compressor, splittable=True)
_DEFLATE = Codec(".deflate", lambda path: cast(IO[bytes], _Inflater(path)), zlib.compressobj)

BY_CLASS = {
    f"org.apache.hadoop.io.compress.{name}Codec": codec
    for name, codec in [("Gzip", _GZIP), ("BZip2", _BZIP2), ("Default", _DEFLATE), ("Deflate", _DEFLATE)]
}
DAMAGE = (OSError, EOFError, zlib.error)


def for_input(file: Path) -> Codec | None:
    if file.suffix in (".snappy", ".lz4", ".zst"):
        raise UsageError(
            f"The local engine does not read {file.suffix} files, such as {file}.",
            "Unpack it first, or use a cluster that has Hadoop's native libraries.",
        )
    return next((codec for codec in BY_CLASS.values() if codec.suffix == file.suffix), None)
