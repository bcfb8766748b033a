"""Finds the order of numbers and of byte strings with NumPy's radix sort, which compares nothing."""

from typing import Any

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from mrlab.engines.local.bulk.arrays import Offsets, Strings, laid_out

_PREFIX_BYTES = 8


def number_order(numbers: NDArray[np.unsignedinteger[Any]]) -> Offsets:
    """Returns the positions from the smallest number to the largest. Equal numbers keep their order."""
    # NumPy uses its radix sort only on 16 bits or fewer, so each number is sorted as several digits of that size.
    digits = np.ascontiguousarray(numbers, f"<u{numbers.itemsize}").view("<u2").reshape(len(numbers), -1)
    return np.lexsort(digits.T)


def string_order(strings: Strings) -> Offsets:
    """Does the same for strings. They are sorted by their first bytes, and compared only where those are equal."""
    prefixes = _prefixes(strings)
    order = number_order(prefixes)
    prefixes = prefixes[order]
    like_next = np.append(prefixes[:-1] == prefixes[1:], False)
    ties = np.flatnonzero(like_next | np.roll(like_next, 1))
    # One sort settles all the ties, since it keeps the order of their prefixes.
    tied = order[ties]
    order[ties] = tied[pc.sort_indices(strings.take(tied)).to_numpy()]
    return order


def _prefixes(strings: Strings) -> NDArray[np.uint64]:
    """Returns each string's first bytes as one number. A shorter string is padded with zeros."""
    data, offsets = laid_out(strings)
    padded = np.append(data, np.zeros(_PREFIX_BYTES, np.uint8))
    at_each_byte = np.ndarray(len(data) + 1, ">u8", padded, strides=(1,))
    masks = np.array([2**64 - 2 ** (64 - 8 * length) for length in range(_PREFIX_BYTES + 1)], np.uint64)
    prefixes: NDArray[np.uint64] = at_each_byte[offsets[:-1]] & masks.take(np.diff(offsets), mode="clip")
    return prefixes
