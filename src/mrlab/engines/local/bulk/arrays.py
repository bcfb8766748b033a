"""Moves between Arrow's arrays of byte strings and NumPy's view of their bytes, without copying."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

BINARY = pa.large_binary()

# This is an Arrow array of byte strings. Arrow publishes no types.
Strings = Any
Bytes = NDArray[np.uint8]
Offsets = NDArray[np.int64]

LINE_FEED = 10

# Once glibc has freed a block of this size, it reuses the memory of smaller ones. It would otherwise return each large
# array to the system, and a sort would spend a third of its time on getting fresh pages. The block is never touched.
np.empty(30 * 2**20, np.uint8)


def count_line_feeds(block: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == LINE_FEED))


def cut(data: Bytes, offsets: Offsets) -> Strings:
    """Returns the strings between each offset and the next."""
    return pa.Array.from_buffers(BINARY, len(offsets) - 1, [None, pa.py_buffer(offsets), pa.py_buffer(data)])


def pieces(data: Bytes, starts: Offsets, ends: Offsets) -> Strings:
    """Returns the strings at spans that are in order and do not overlap."""
    offsets = np.empty(2 * len(starts), np.int64)
    offsets[0::2], offsets[1::2] = starts, ends
    return cut(data, offsets).take(np.arange(0, len(offsets), 2, dtype=np.int32))


def laid_out(strings: Strings) -> tuple[Bytes, Offsets]:
    """Returns the strings end to end, and the offsets between them, from 0."""
    _, offset_buffer, data = strings.buffers()
    offsets = np.frombuffer(offset_buffer, np.int64)[strings.offset : strings.offset + len(strings) + 1]
    return np.frombuffer(data or b"", np.uint8)[offsets[0] : offsets[-1]], offsets - offsets[0]


def joined(parts: list[Strings | bytes], separator: bytes = b"") -> Strings:
    columns = [pa.scalar(part, BINARY) if isinstance(part, bytes) else part for part in [*parts, separator]]
    return pc.binary_join_element_wise(*columns)
