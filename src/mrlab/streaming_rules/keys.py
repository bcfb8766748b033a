"""Decides which reducer a key goes to, and where it sorts."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from mrlab.model.errors import UsageError
from mrlab.streaming_rules.lines import LineFormat, java_text
from mrlab.streaming_rules.numbers import compare_numbers

Comparator = Callable[[bytes, bytes], int]

_NUMBER = r"\+?(\d{1,9})"
_POSITION = rf"{_NUMBER}(?:\.{_NUMBER})?([nr]*)"


@dataclass(frozen=True)
class KeyField:
    """One -k option. Fields and characters count from 1, and a `last` of 0 means "to the end"."""

    first: int = 1
    first_character: int = 1
    last: int = 0
    last_character: int = 0
    numeric: bool = False
    reverse: bool = False

    def __str__(self) -> str:
        start = f"{self.first}.{self.first_character}".removesuffix(".1")
        end = f",{self.last}.{self.last_character}".removesuffix(".0") if self.last else ""
        return f"-k{start}{end}{'n' if self.numeric else ''}{'r' if self.reverse else ''}"

    def span(self, key: bytes, separator: bytes) -> tuple[int, int] | None:
        """Returns the field's start and end in the key, or None if the key is too short to have it."""
        lengths = _field_lengths(key, separator)
        if self.first > len(lengths):
            return None
        before = lengths[: max(self.first - 1, 0)]
        start = sum(before) + len(before) * len(separator) + self.first_character - 1
        if start >= len(key):
            return None
        if not 0 < self.last <= len(lengths):
            return start, len(key)
        end = sum(lengths[: self.last - 1]) + (self.last - 1) * len(separator)
        return start, min(len(key), end + (self.last_character or lengths[self.last - 1]))

    def text(self, key: bytes, separator: bytes) -> bytes | None:
        span = self.span(key, separator)
        return key[span[0] : span[1]] if span else None


def _field_lengths(key: bytes, separator: bytes) -> list[int]:
    if len(separator) == 1:
        return list(map(len, key.split(separator)))
    # Hadoop steps over one byte of a separator, however long it is.
    lengths, start = [], 0
    while (found := key.find(separator, start)) >= 0:
        lengths.append(found - start)
        start = found + 1
    return [*lengths, len(key) - start]


def parse_key_fields(options: str) -> tuple[KeyField, ...]:
    """Reads options such as "-k1,1 -k2,2nr". Hadoop skips the words that it does not know, even -rn."""
    fields, flags = [], ""
    words = iter(re.findall(r"[^ \t\n\r\f]+", options))
    for word in words:
        if word in ("-n", "-r", "-nr"):
            flags += word
        elif word.startswith("-k") and (spec := word[2:] or next(words, "")):
            fields.append(_key_field(spec))
    plain = {"numeric": "n" in flags, "reverse": "r" in flags}
    return tuple(
        field if field.numeric or field.reverse else replace(field, numeric=plain["numeric"], reverse=plain["reverse"])
        for field in fields or ([KeyField()] if options else [])
    )


def _key_field(spec: str) -> KeyField:
    match = re.fullmatch(rf"{_POSITION}(?:,{_POSITION})?", spec)
    if match is None or int(match[2] or 1) == 0:
        raise UsageError(
            f"-k{spec} is not a key field that Hadoop can use.",
            "Write -kFIELD[.CHARACTER][n][r][,FIELD[.CHARACTER][n][r]], counting from 1, as in -k2,2nr.",
        )
    flags = match[3] + (match[6] or "")
    numbers = int(match[1]), int(match[2] or 1), int(match[4] or 0), int(match[5] or 0)
    return KeyField(*numbers, numeric="n" in flags, reverse="r" in flags)


@dataclass(frozen=True)
class Route:
    """Says why a key goes to its reducer: `hash` comes from the bytes `hashed`, and `reducer` is `hash % reducers`."""

    hashed: bytes
    hash: int
    reducer: int


@dataclass(frozen=True, kw_only=True)
class KeyRules:
    """The rules by which one step partitions and sorts the keys that its mappers write."""

    # This cuts a mapper's line into key and value.
    map_output: LineFormat
    reducers: int
    # "hash" is HashPartitioner, "fields" KeyFieldBasedPartitioner, and "offset" HashPartitioner on a line's offset.
    partitioner: Literal["hash", "fields", "offset"] = "hash"
    # With no fields, the whole key is hashed.
    partition_fields: tuple[KeyField, ...] = ()
    # With no fields, whole keys sort by their bytes.
    sort_fields: tuple[KeyField, ...] = ()
    field_separator: bytes = b"\t"

    def route(self, key: bytes) -> Route:
        """Computes the key's hash and reducer. Hadoop itself skips the hash when there is only one reducer."""
        hashed = key
        if self.partitioner == "offset":
            code = int(key)
        elif self.partitioner == "hash":
            code = _hash(1, memoryview(key).cast("b"))
        elif self.partition_fields:
            valid = key if key.isascii() else java_text(key).encode()
            hashed = b"".join(field.text(valid, self.field_separator) or b"" for field in self.partition_fields)
            code = _hash(0, memoryview(hashed).cast("b"))
        else:
            code = _hash(0, memoryview(java_text(key).encode("utf-16")).cast("H")[1:])
        code &= 0x7FFFFFFF
        return Route(hashed, code, code % max(self.reducers, 1))

    def sorted_by(self, key: bytes) -> list[tuple[KeyField, bytes | None]]:
        """Returns the parts of the key that decide its order, the most significant first. None is a missing field."""
        fields = [(field, field.text(key, self.field_separator)) for field in self.sort_fields]
        return fields or [(KeyField(), key)]

    def comparator(self) -> Comparator:
        """Returns a three-way comparison.

        As in Hadoop, a key that lacks a sort field is less than any key, even itself.
        """
        if not self.sort_fields:
            return compare_bytes

        @lru_cache(maxsize=1 << 15)
        def spans(key: bytes) -> list[tuple[int, int] | None]:
            return [field.span(key, self.field_separator) for field in self.sort_fields]

        def compare(left: bytes, right: bytes) -> int:
            for field, here, there in zip(self.sort_fields, spans(left), spans(right), strict=True):
                if here is None or there is None:
                    order = -1 if here is None else 1
                elif field.numeric:
                    order = compare_numbers(left, here, right, there)
                elif here[1] < here[0] or there[1] < there[0]:
                    order = (here[1] - here[0]) - (there[1] - there[0])
                else:
                    order = compare_bytes(left[here[0] : here[1]], right[there[0] : there[1]])
                if order:
                    return -order if field.reverse else order
            return 0

        return compare


def compare_bytes(left: bytes, right: bytes) -> int:
    if left == right:
        return 0
    return -1 if left < right else 1


def _hash(code: int, units: Iterable[int]) -> int:
    for unit in units:
        code = (31 * code + unit) & 0xFFFFFFFF
    return code
