"""Finds the line of its input that makes a command fail, by running it on parts of that input."""

from collections.abc import Callable

Fails = Callable[[bytes], bool]


def find_culprit(data: bytes, fails: Fails) -> tuple[int, int]:
    """The bytes of the line that ends the shortest failing start of `data`. `data` fails, and nothing does not."""
    # Halving costs about two runs in all, and is right for a script that keeps no state from line to line.
    start, end = _narrow(data, lambda low, middle: fails(data[low:middle]))
    if fails(data[:end]) and not (start and fails(data[:start])):
        return start, end
    return _narrow(data, lambda _, middle: fails(data[:middle]))


def _narrow(data: bytes, fails_before: Callable[[int, int], bool]) -> tuple[int, int]:
    low, high = 0, len(data)
    while middle := _line_start_between(data, low, high):
        low, high = (low, middle) if fails_before(low, middle) else (middle, high)
    return low, high


def _line_start_between(data: bytes, low: int, high: int) -> int:
    """Near the middle, or 0 if the range is one line."""
    half = (low + high) // 2
    return data.find(b"\n", half, high - 1) + 1 or data.rfind(b"\n", low, min(half, high - 1)) + 1
