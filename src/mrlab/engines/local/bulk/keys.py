"""Applies `KeyRules` to a whole array of keys at once."""

from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mrlab.engines.local.bulk.arrays import BINARY, Bytes, Offsets, Strings, cut, joined, laid_out, pieces
from mrlab.streaming_rules.keys import KeyField, KeyRules
from mrlab.streaming_rules.numbers import sortable_number

_HASH_WINDOW = 1 << 18


def reducers(keys: Strings, rules: KeyRules) -> NDArray[np.uint32]:
    """Returns each key's reducer."""
    if rules.reducers == 1:
        return np.zeros(len(keys), np.uint32)
    data, offsets = laid_out(keys)
    if len(data) > _HASH_WINDOW and len(keys) > 1:
        half = len(keys) // 2
        return np.concatenate([reducers(keys[:half], rules), reducers(keys[half:], rules)])
    if len(data) > _HASH_WINDOW or not _hashes_own_bytes(keys, data, rules):
        return np.array([rules.route(key).reducer for key in keys.to_pylist()], np.uint32)

    # 31 has an inverse modulo 2**32, so the hash of any span comes from two entries of one running sum.
    powers, inverse_powers = _powers(31), _powers(pow(31, -1, 2**32))
    sums = np.zeros(len(data) + 1, np.uint32)
    np.cumsum(data.view(np.int8).astype(np.uint32) * inverse_powers[1 : len(data) + 1], out=sums[1:])
    hashes = np.full(len(keys), rules.partitioner == "hash", np.uint32)
    spans = [_spans(data, offsets, field, rules.field_separator)[:2] for field in rules.partition_fields]
    for starts, ends in spans or [(offsets[:-1], offsets[1:])]:
        hashes = hashes * powers[ends - starts] + (sums[ends] - sums[starts]) * powers[ends]
    return (hashes & np.uint32(0x7FFFFFFF)) % np.uint32(rules.reducers)


def sort_keys(keys: Strings, rules: KeyRules) -> Strings:
    """Returns strings whose bytes sort as the comparator sorts the keys."""
    data, offsets = laid_out(keys)
    columns = []
    for field in rules.sort_fields:
        starts, ends, present = _spans(data, offsets, field, rules.field_separator)
        if field.numeric:
            # An empty number is judged by the byte that follows it.
            distinct = pieces(data, starts, np.maximum(ends, starts + present)).dictionary_encode()
            column = pa.array(map(sortable_number, distinct.dictionary.to_pylist()), BINARY).take(distinct.indices)
        else:
            # The ending sorts before any byte of the text, so a short field never runs into the next.
            column = joined([b"\1", pc.replace_substring(pieces(data, starts, ends), b"\0", b"\0\1"), b"\0\0"])
        column = pc.if_else(present, column, pa.scalar(b"\0", BINARY))
        if field.reverse:
            encoded, bounds = laid_out(column)
            column = cut(~encoded, bounds)
        columns.append(column)
    return joined(columns)


def _hashes_own_bytes(keys: Strings, data: Bytes, rules: KeyRules) -> bool:
    """True if the partitioner hashes the keys' bytes as they are. KeyFieldBasedPartitioner may decode them first."""
    if rules.partitioner != "fields":
        return rules.partitioner == "hash"
    if not rules.partition_fields:
        return bool(data.max(initial=0) < 128)
    try:
        keys.cast(pa.large_string())
    except pa.ArrowInvalid:
        return False
    return True


@cache
def _powers(base: int) -> NDArray[np.uint32]:
    factors = np.full(_HASH_WINDOW + 1, base, np.uint32)
    factors[0] = 1
    return np.cumprod(factors, dtype=np.uint32)


def _spans(
    data: Bytes, offsets: Offsets, field: KeyField, separator: bytes
) -> tuple[Offsets, Offsets, NDArray[np.bool_]]:
    """Applies `KeyField.span` to each key. Returns the starts, the ends, and whether each key has the field."""
    key_starts, key_ends, width = offsets[:-1], offsets[1:], len(separator)
    places = max(len(data) - width + 1, 0)
    matches = np.flatnonzero(np.logical_and.reduce([data[at : at + places] == separator[at] for at in range(width)]))
    first_match = np.searchsorted(matches, key_starts)
    count = np.maximum(np.searchsorted(matches, key_ends - width, "right") - first_match, 0)
    matches = np.append(matches, 0)

    def separator_after(number: int) -> Offsets:
        """Returns where a field ends. Like Hadoop, it drifts if the separator has several bytes."""
        found = np.where(number <= count, matches.take(first_match + number - 1, mode="clip"), key_ends)
        return found + (number - 1) * (width - 1)

    def field_start(number: int) -> Offsets:
        return separator_after(number - 1) + width if number > 1 else key_starts

    starts = field_start(field.first) + field.first_character - 1
    present = (field.first <= count + 1) & (starts < key_ends)
    ends = key_ends
    if field.last:
        wanted = field_start(field.last) + field.last_character if field.last_character else separator_after(field.last)
        ends = np.where(field.last <= count + 1, np.minimum(wanted, key_ends), key_ends)
    starts = np.where(present, starts, key_ends)
    return starts, np.maximum(starts, ends), present
