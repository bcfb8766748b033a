"""Finds and counts keys in batches of records: with Arrow if they are many, and otherwise in plain Python.

Arrow and NumPy are slow to import and missing on some machines, so only the functions here import them.
"""

import io
from array import array
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib.util import find_spec
from itertools import accumulate
from typing import TypeVar

from mrlab.engines.local.records import Batch, PairBatch
from mrlab.engines.local.splits import cores
from mrlab.explaining.scanning.plain import PlainIndex, PlainTally
from mrlab.explaining.scanning.protocols import KeyIndex, Tally
from mrlab.streaming_rules.lines import LineFormat

T = TypeVar("T")
R = TypeVar("R")

# Python gets through this much text in less time than it takes to import Arrow.
_LEAST_BYTES_FOR_ARROW = 512 * 1024


def index_of_batch(batch: Batch) -> KeyIndex:
    if isinstance(batch, PairBatch):
        return PlainIndex(batch)
    from mrlab.explaining.scanning.arrow import ArrowIndex

    return ArrowIndex.of_batch(batch)


def index_of_lines(block: bytes, form: LineFormat) -> KeyIndex:
    if not _suits_arrow(len(block)):
        return PlainIndex(form.pairs(block))
    from mrlab.explaining.scanning.arrow import ArrowIndex

    return ArrowIndex.of_lines(block, form)


def line_offsets(block: bytes, start: int) -> "array[int]":
    """Returns where each line begins and the last one ends, if the block begins at `start`."""
    if not _suits_arrow(len(block)):
        return array("q", accumulate(map(len, io.BytesIO(block)), initial=start))
    from mrlab.explaining.scanning.arrow import line_offsets

    return line_offsets(block, start)


def tally_type(size: int) -> type[Tally]:
    """Chooses for all the blocks of a text of this many bytes, since tallies of two types cannot be added."""
    if not _suits_arrow(size):
        return PlainTally
    from mrlab.explaining.scanning.arrow import ArrowTally

    return ArrowTally


def on_all_cores(scan: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """Threads are enough, since Arrow and NumPy release Python's lock."""
    with ThreadPoolExecutor(cores()) as pool:
        return list(pool.map(scan, items))


def _suits_arrow(size: int) -> bool:
    return size >= _LEAST_BYTES_FOR_ARROW and _has_arrow()


@cache
def _has_arrow() -> bool:
    return bool(find_spec("pyarrow") and find_spec("numpy"))
