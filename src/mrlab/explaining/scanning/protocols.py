"""States what a page needs to know about a batch of records, however the batch is held."""

from array import array
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Protocol, Self

from mrlab.streaming_rules.keys import KeyRules
from mrlab.streaming_rules.lines import LineFormat

# No line has this separator inside it, so each whole line is a key.
WHOLE_LINES = LineFormat(b"\n")


class KeyIndex(Protocol):
    """One or more records. Their positions count from 0, and so do their groups, which are the runs of equal keys."""

    def __len__(self) -> int: ...

    def find(self, keys: Collection[bytes]) -> Iterator[tuple[bytes, Sequence[int]]]:
        """Yields keys with the positions of their records. A key may come several times, with ever later positions."""

    def value(self, position: int) -> bytes: ...

    @property
    def group_count(self) -> int: ...

    def group_key(self, group: int) -> bytes: ...

    def find_groups(self, keys: Collection[bytes]) -> list[int]:
        """Returns the groups that have one of the keys, in order."""

    def group_offsets(self, separator: bytes, start: int) -> "array[int]":
        """Returns where each group begins and the last one ends, if the records are written as lines from `start`."""

    def key_lengths(self) -> "array[int]":
        """Returns the length of each group's key."""

    def tally(self) -> "Tally":
        """Counts the records of each group. No key may have two groups."""


class Tally(Protocol):
    """Distinct keys, each with its number of records."""

    @classmethod
    def of_lines(cls, block: bytes, form: LineFormat) -> Self: ...

    @classmethod
    def summed(cls, tallies: Iterable[Self]) -> Self: ...

    def __len__(self) -> int: ...

    def __contains__(self, key: bytes) -> bool: ...

    def split(self, shares: int) -> list[Self]:
        """Deals the keys out by their hashes, so that a key is in the same share of every tally."""

    def heaviest(self, count: int) -> list[tuple[bytes, int]]:
        """Returns the keys with the most records, in any order. Of those that tie, the smallest bytes get in."""

    def first(self, rules: KeyRules) -> bytes | None:
        """Returns the key that a reducer would get first."""

    def starting_with(self, prefix: bytes) -> Self: ...

    def by_partition_fields(self, rules: KeyRules) -> Self:
        """Adds up the keys that have the same partition fields, under a label that stands for those fields."""

    def with_labels(self, labels: Sequence[bytes], rules: KeyRules) -> list[Self]:
        """Returns the keys that `by_partition_fields` puts under each of the labels."""
