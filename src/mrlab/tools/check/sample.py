"""The lines that a job is checked on: all of a small input, and a few stretches of a large one."""

import bz2
import gzip
import re
from bisect import bisect_right
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, groupby, islice
from operator import methodcaller
from os.path import abspath
from pathlib import Path
from typing import Any

from mrlab.model.errors import UsageError
from mrlab.model.paths import shown
from mrlab.tools.inputs import InputFile

# A sample of N lines also stops at N times this many bytes.
_BYTES_PER_LINE = 250
_MOST_FILES = 16
_STRETCHES = 8
_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open}


@dataclass(frozen=True)
class TextFile:
    """A file that a step reads. Lines are numbered through all of the step's files, and keep their numbers."""

    # Relative. Jobs tell their inputs apart by the names of files and folders.
    path: Path
    # Each with its own line end.
    lines: tuple[bytes, ...]
    numbers: tuple[int, ...]

    @property
    def is_packed(self) -> bool:
        return self.path.suffix in _OPENERS

    def starts(self, cuts: Collection[int]) -> list[int]:
        """The places of the lines that begin a new split, if one begins at or before each of these numbers."""
        return sorted({bisect_right(self.numbers, cut - 1) for cut in cuts} - {0, len(self.lines)})

    def write(self, folder: Path) -> Path:
        path = folder / self.path
        path.parent.mkdir(parents=True, exist_ok=True)
        with _OPENERS.get(path.suffix, open)(path, "wb") as file:
            file.write(b"".join(self.lines))
        return path


Source = tuple[TextFile, ...]


def make_source(files: Iterable[tuple[str, bytes]]) -> Source:
    source: list[TextFile] = []
    first = 1
    for name, content in files:
        lines = tuple(content.splitlines(keepends=True))
        source.append(TextFile(Path(name), lines, tuple(range(first, first + len(lines)))))
        first += len(lines)
    return tuple(source)


def numbered(source: Source) -> list[tuple[int, bytes]]:
    return [pair for file in source for pair in zip(file.numbers, file.lines, strict=True)]


def rows_of(source: Source) -> list[bytes]:
    return [line.rstrip(b"\r\n") for file in source for line in file.lines]


def only(source: Source, numbers: Collection[int]) -> Source:
    """A file with no line left goes too, since its empty split would be one more change."""
    wanted = set(numbers)
    kept = ((file, [at for at, number in enumerate(file.numbers) if number in wanted]) for file in source)
    return tuple(
        replace(file, lines=tuple(file.lines[at] for at in places), numbers=tuple(file.numbers[at] for at in places))
        for file, places in kept
        if places
    )


class Input:
    """The job's input files. Their lines are numbered as an editor would, one file after the other."""

    def __init__(self, files: Sequence[InputFile]) -> None:
        self._files = files
        self._lengths = [sum(1 for _ in read_lines(file.path)) for file in files]
        self._before = [0, *accumulate(n + file.skipped_lines for n, file in zip(self._lengths, files, strict=True))]
        self.lines = sum(self._lengths)
        self.names = [shown(file.original or file.path) for file in files]
        self.largest = max((file.path.stat().st_size for file in files), default=0)

    def place(self, number: int) -> tuple[str, int]:
        position = bisect_right(self._before, number - 1) - 1
        return self.names[position], number - self._before[position]

    def sample(self, most: int) -> Source:
        """Small files stay whole, such as the small side of a join, and the large ones share what is left."""
        count = len(self._files)
        taken = min(count, max(_MOST_FILES, _MOST_FILES * most // 2000))
        positions = sorted((count * part // taken for part in range(taken)), key=self._lengths.__getitem__)
        chosen: dict[int, TextFile] = {}
        lines_left, bytes_left = most, most * _BYTES_PER_LINE
        for done, position in enumerate(positions):
            length, size = self._lengths[position], max(self._files[position].path.stat().st_size, 1)
            share = max(2, min(lines_left, bytes_left * length // size) // (taken - done))
            chosen[position] = file = self._read(position, _stretches(length, share))
            lines_left -= len(file.lines)
            bytes_left -= sum(map(len, file.lines))
        return tuple(chosen[position] for position in sorted(chosen))

    def named(self, text: str) -> Source:
        """The lines that `line_list` wrote down."""
        if not re.fullmatch(r"\d{1,15}(-\d{1,15})?(,\d{1,15}(-\d{1,15})?)*", text, re.ASCII):
            raise UsageError(f"--lines takes line numbers such as 3,7-9, not {text!r}.")
        wanted = sorted((int(item.partition("-")[0]), int(item.rpartition("-")[2])) for item in text.split(","))
        if any(not 1 <= first <= last <= self._before[-1] for first, last in wanted):
            raise UsageError(f"--lines {text} does not fit the input, whose lines are 1-{self._before[-1]}.")
        files = []
        for position, length in enumerate(self._lengths):
            first_number = self._before[position + 1] - length + 1
            files.append(self._read(position, [range(a - first_number, b + 1 - first_number) for a, b in wanted]))
        return tuple(file for file in files if file.lines)

    def _read(self, position: int, stretches: Sequence[range]) -> TextFile:
        file = self._files[position]
        first_number = self._before[position] + file.skipped_lines + 1
        lines: list[bytes] = []
        numbers: list[int] = []
        reader, at = read_lines(file.path), 0
        for stretch in stretches:
            start = max(stretch.start, at)
            if start < stretch.stop:
                taken = list(islice(reader, start - at, stretch.stop - at))
                lines += taken
                numbers += range(first_number + start, first_number + start + len(taken))
                at = stretch.stop
        return TextFile(Path(str(position), *Path(abspath(file.path)).parts[1:]), (*lines,), (*numbers,))


def line_list(source: Source) -> str:
    """As in 3,7-9."""
    numbers = (number for file in source for number in file.numbers)
    runs = ([number for _, number in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]))
    return ",".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def _stretches(length: int, share: int) -> list[range]:
    """Neighbours stay together, and the file's first and last lines are among them."""
    if share >= length:
        return [range(length)]
    count = min(_STRETCHES, share)
    size = share // count
    starts = ((length - size) * part // (count - 1) for part in range(count))
    return [range(start, start + size) for start in starts]


def read_lines(path: Path) -> Iterator[bytes]:
    # As text, lines end where Hadoop ends them, and Latin-1 gives every byte back.
    with _OPENERS.get(path.suffix, open)(path, "rt", encoding="latin-1", newline="") as file:
        yield from map(methodcaller("encode", "latin-1"), file)
