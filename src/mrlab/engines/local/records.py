"""Records on their way from mappers to reducers: in batches in memory, and in files."""

import os
import pickle
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Protocol, TypeVar

from mrlab.engines.local.lines import BLOCK_BYTES, Pair, join_pairs

T = TypeVar("T")


class Batch(Protocol):
    """One record or more, in order."""

    def __len__(self) -> int: ...

    def pairs(self) -> list[Pair]: ...

    def text(self, separator: bytes) -> bytes:
        """The records as lines."""

    def groups(self) -> tuple[bytes, bytes, int]:
        """The first key, the last key, and the number of runs of equal keys."""


class PairBatch(list[Pair]):
    def pairs(self) -> list[Pair]:
        return self

    def text(self, separator: bytes) -> bytes:
        return join_pairs(self, separator)

    def groups(self) -> tuple[bytes, bytes, int]:
        return self[0][0], self[-1][0], sum(1 for _ in groupby(self, itemgetter(0)))


def batched(pairs: Iterable[Pair]) -> Iterator[PairBatch]:
    batch, size = PairBatch(), 0
    for pair in pairs:
        batch.append(pair)
        size += len(pair[0]) + len(pair[1]) + 32
        if size > BLOCK_BYTES:
            yield batch
            batch, size = PairBatch(), 0
    if batch:
        yield batch


def unbatched(batches: Iterable[Batch]) -> Iterator[Pair]:
    for batch in batches:
        yield from batch.pairs()


def new_file(folder: Path) -> Path:
    handle, name = tempfile.mkstemp(dir=folder)
    os.close(handle)
    return Path(name)


@dataclass(frozen=True)
class Shelf(Iterable[T]):
    """Objects in a file, read one at a time. The file is shut in between, because a merge reads many at once."""

    path: Path
    offsets: tuple[int, ...]

    @classmethod
    def write(cls, folder: Path, items: Iterable[T]) -> "Shelf[T]":
        path, offsets = new_file(folder), []
        with path.open("wb") as file:
            for item in items:
                offsets.append(file.tell())
                pickle.dump(item, file, protocol=5)
        return cls(path, tuple(offsets))

    def __iter__(self) -> Iterator[T]:
        for offset in self.offsets:
            with self.path.open("rb") as file:
                file.seek(offset)
                item = pickle.load(file)
            yield item


@dataclass(frozen=True)
class Records:
    """(key, value) pairs in a file. Iterate over them as often as you like, and take `len`."""

    batches: Shelf[Batch]
    count: int

    @classmethod
    def write(cls, folder: Path, batches: Iterable[Batch]) -> "Records":
        sizes: list[int] = []

        def measured() -> Iterator[Batch]:
            for batch in batches:
                sizes.append(len(batch))
                yield batch

        return cls(Shelf.write(folder, measured()), sum(sizes))

    def __iter__(self) -> Iterator[Pair]:
        return unbatched(self.batches)

    def __len__(self) -> int:
        return self.count
