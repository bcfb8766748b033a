"""Holds records on their way from mappers to reducers, as batches in memory and as files."""

import os
import pickle
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, groupby
from operator import itemgetter
from pathlib import Path
from typing import Protocol, TypeVar

from mrlab.streaming_rules.lines import BLOCK_BYTES, Pair, join_pairs

T = TypeVar("T")


class Batch(Protocol):
    """One or more records, in order."""

    def __len__(self) -> int: ...

    def pairs(self) -> list[Pair]: ...

    def text(self, separator: bytes) -> bytes:
        """Returns the records as lines."""

    def groups(self) -> tuple[bytes, bytes, int]:
        """Returns the first key, the last key, and the number of runs of equal keys."""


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
    return chain.from_iterable(batch.pairs() for batch in batches)


def new_file(folder: Path) -> Path:
    handle, name = tempfile.mkstemp(dir=folder)
    os.close(handle)
    return Path(name)


@dataclass(frozen=True)
class SpillFile(Iterable[T]):
    """Holds objects in a file, and reads them one at a time. It is closed between reads, since a merge reads many."""

    path: Path
    offsets: tuple[int, ...]

    @classmethod
    def write(cls, folder: Path, items: Iterable[T]) -> "SpillFile[T]":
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
    """Holds (key, value) pairs in a file. They can be iterated over many times."""

    batches: SpillFile[Batch]
    count: int

    @classmethod
    def write(cls, folder: Path, batches: Iterable[Batch]) -> "Records":
        sizes: list[int] = []

        def measured() -> Iterator[Batch]:
            for batch in batches:
                sizes.append(len(batch))
                yield batch

        return cls(SpillFile.write(folder, measured()), sum(sizes))

    def __iter__(self) -> Iterator[Pair]:
        return unbatched(self.batches)

    def __len__(self) -> int:
        return self.count
