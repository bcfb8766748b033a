"""Implements `-reducer aggregate`, Hadoop's built-in reducer and combiner for keys of the form Type:id."""

import math
import re
from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from itertools import groupby
from operator import add, itemgetter

from mrlab.streaming_rules.lines import DataError, Pair, java_text
from mrlab.streaming_rules.properties import BLANKS, java_long

_DECIMAL = re.compile(r"([+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)[dDfF]?|([+-]?(?:NaN|Infinity))")
_HEXADECIMAL = re.compile(r"([+-]?0[xX](?:[0-9a-fA-F]+\.?[0-9a-fA-F]*|\.[0-9a-fA-F]+)[pP][+-]?[0-9]{1,3})[dDfF]?")


def aggregate(pairs: Iterable[Pair], *, final: bool) -> Iterator[Pair]:
    """Returns the reducer's output if `final`, or else the combiner's."""
    for key, group in groupby(pairs, itemgetter(0)):
        kind, colon, name = java_text(key).partition(":")
        function = _BY_LOWER_NAME.get(kind.lower())
        if not colon or function is None:
            raise DataError(
                f"-reducer aggregate needs keys of the form Type:id, not {java_text(key)[:200]!r}. "
                f"The types are {', '.join(_FUNCTIONS)}."
            )
        for value in function((java_text(value) for _, value in group), final):
            yield name.encode() if final else key, value.encode()


def java_double(number: float) -> str:
    """Formats a number as Java does, such as 3.0, 0.001 or 1.0E7."""
    sign = "-" if number < 0 else ""
    if not math.isfinite(number):
        return "NaN" if math.isnan(number) else f"{sign}Infinity"
    if number == 0 or 1e-3 <= abs(number) < 1e7:
        return repr(number)
    if 2**53 <= abs(number) < 2**63:
        # Up to version 18, Java prints more digits of these than it needs.
        whole = int(abs(number))
        dropped = len(str(1 << max(whole.bit_length() - 55, 0))) - 1
        kept = str((whole + 10**dropped // 2) // 10**dropped)
        return f"{sign}{kept[0]}.{kept[1:].rstrip('0') or 0}E{len(kept) + dropped - 1}"
    shortest = next(text for places in range(1, 17) if float(text := f"{number:.{places}e}") == number)
    digits, _, exponent = shortest.partition("e")
    return f"{digits}E{int(exponent)}"


def _long(text: str) -> int:
    if (number := java_long(text)) is None:
        raise DataError(f"-reducer aggregate needs a whole number with no spaces round it, not {text[:200]!r}.")
    return number


def _double(text: str) -> float:
    if match := _DECIMAL.fullmatch(text.strip(BLANKS)):
        return float(match[1] or match[2])
    if match := _HEXADECIMAL.fullmatch(text.strip(BLANKS)):
        return float.fromhex(match[1])
    raise DataError(f"-reducer aggregate needs a number, not {text[:200]!r}.")


def _wrapped(number: int) -> int:
    return (number + 2**63) % 2**64 - 2**63


def _utf16(text: str) -> bytes:
    return text.encode("utf-16-be")


def _unique(values: Iterable[str], final: bool) -> list[str]:
    distinct = set(values)
    return [str(len(distinct))] if final else sorted(distinct, key=_utf16)


def _histogram(values: Iterable[str], final: bool) -> list[str]:
    totals: dict[str, int] = {}
    for value in values:
        item, count = value.rsplit("\t", 1) if "\t" in value else (value, "1")
        totals[item] = _wrapped(totals.get(item, 0) + _long(count))
    if not final:
        return [f"{item}\t{totals[item]}" for item in sorted(totals, key=_utf16)]
    counts = sorted(totals.values())
    mean = float(_wrapped(sum(counts))) / len(counts)
    deviation = math.sqrt(_plain_sum((count - mean) * (count - mean) for count in counts) / len(counts))
    figures = len(counts), counts[0], counts[len(counts) // 2], counts[-1], java_double(mean), java_double(deviation)
    return ["\t".join(map(str, figures))]


def _plain_sum(numbers: Iterable[float]) -> float:
    # From Python 3.12, sum() corrects the rounding errors that Java keeps.
    return reduce(add, numbers, 0.0)


_FUNCTIONS: dict[str, Callable[[Iterable[str], bool], list[str]]] = {
    "LongValueSum": lambda values, _: [str(_wrapped(sum(map(_long, values))))],
    "LongValueMax": lambda values, _: [str(max(map(_long, values)))],
    "LongValueMin": lambda values, _: [str(min(map(_long, values)))],
    "DoubleValueSum": lambda values, _: [java_double(_plain_sum(map(_double, values)))],
    "StringValueMax": lambda values, _: [max(values, key=_utf16)],
    "StringValueMin": lambda values, _: [min(values, key=_utf16)],
    "UniqValueCount": _unique,
    "ValueHistogram": _histogram,
}
_BY_LOWER_NAME = {name.lower(): function for name, function in _FUNCTIONS.items()}
