"""Chooses the lines that a job is checked on: all of a small input, and a few stretches of a large one."""

import io
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, groupby, islice
from operator import methodcaller
from pathlib import Path

from mrlab.model.errors import UsageError
from mrlab.model.job import Job
from mrlab.paths import display_path
from mrlab.streaming_rules.codecs import codec_of, open_decompressed

# A sample of N lines also stops at N times this many bytes.
_BYTES_PER_LINE = 250
_MOST_FILES = 16
_STRETCHES = 8


@dataclass(frozen=True)
class TextFile:
    """A file that a step reads. Lines are numbered through all of the step's files, and keep their numbers."""

    # A mapper is told that it reads this path, whichever temporary copy it gets. Jobs tell their inputs apart by it.
    path: Path
    # Each line keeps its own line end.
    lines: tuple[bytes, ...]
    numbers: tuple[int, ...]
    # This is the index of the job's input that has the file, or None if a step wrote it.
    input: int | None = None
    # A SequenceFile is one line, which nothing cuts or drops. These are its records as text.
    records: tuple[bytes, ...] | None = None

    @property
    def is_compressed(self) -> bool:
        return codec_of(self.path) is not None

    def starts(self, cuts: Collection[int]) -> list[int]:
        """Returns the indexes of the lines that begin a new split. A cut at a line that is absent moves to the next."""
        return sorted({bisect_right(self.numbers, cut - 1) for cut in cuts} - {0, len(self.lines)})

    @property
    def text_lines(self) -> tuple[bytes, ...]:
        return self.lines if self.records is None else self.records

    @property
    def content(self) -> bytes:
        content = b"".join(self.lines)
        if codec := codec_of(self.path):
            compressor = codec.compressor()
            return compressor.compress(content) + compressor.flush()
        return content

    def write(self, folder: Path) -> Path:
        path = folder / self.path.name
        folder.mkdir()
        path.write_bytes(self.content)
        return path


Source = tuple[TextFile, ...]


def read_source(parts: Iterable[Path]) -> Source:
    return renumbered(TextFile(Path("/", part.parent.name, part.name), tuple(read_lines(part)), ()) for part in parts)


def renumbered(files: Iterable[TextFile]) -> Source:
    source: list[TextFile] = []
    first = 1
    for file in files:
        source.append(replace(file, numbers=tuple(range(first, first + len(file.lines)))))
        first += len(file.lines)
    return tuple(source)


def cut_positions(source: Source, cuts: Collection[int]) -> tuple[int, ...]:
    """Renumbers cuts for the files that `TextFile.write` makes, whose lines are counted from 1 with no gaps."""
    firsts = accumulate((len(file.lines) for file in source), initial=1)
    return tuple(first + start for file, first in zip(source, firsts, strict=False) for start in file.starts(cuts))


def numbered(source: Source) -> list[tuple[int, bytes]]:
    return [pair for file in source for pair in zip(file.numbers, file.lines, strict=True)]


def rows_of(source: Source) -> list[bytes]:
    return [line.rstrip(b"\r\n") for file in source for line in file.text_lines]


def only(source: Source, numbers: Collection[int]) -> Source:
    """Keeps only these lines. It drops a file with none left, since an empty split would be one more change."""
    wanted = set(numbers)
    kept = ((file, [at for at, number in enumerate(file.numbers) if number in wanted]) for file in source)
    return tuple(
        replace(file, lines=tuple(file.lines[at] for at in places), numbers=tuple(file.numbers[at] for at in places))
        for file, places in kept
        if places
    )


class InputLines:
    """The job's input files. Their lines are numbered as an editor would, one file after the other."""

    def __init__(self, job: Job, most: int) -> None:
        """A sample has about `most` lines."""
        self._most = most
        self._files = files = job.input_files
        self._input_of = [index for index, each in enumerate(job.inputs) for _ in each.files]
        widths = [Counter(map(len, read_lines(file.path))) for file in files]
        self._lengths = [each.total() for each in widths]
        self._sizes = [sum(width * count for width, count in each.items()) for each in widths]
        self.size = sum(self._sizes)
        # In large input, a line gets no more bytes than a stretch of short lines would.
        limit = most * _BYTES_PER_LINE // _STRETCHES
        too_long = self.size > most * _BYTES_PER_LINE and any(max(each, default=0) > limit for each in widths)
        self._longest_line = limit if too_long else None
        self._before = [0, *accumulate(n + file.skipped_lines for n, file in zip(self._lengths, files, strict=True))]
        self.lines = sum(self._lengths)
        self.names = [display_path(file.original) for file in files]
        self.largest = max(self._sizes, default=0)

    def locate(self, number: int) -> tuple[str, int]:
        """Returns the name of the file that has this line, and the line's number in that file."""
        position = bisect_right(self._before, number - 1) - 1
        file = self._files[position]
        return self.names[position], file.original_line(number - self._before[position] - file.skipped_lines)

    @property
    def shortens_lines(self) -> bool:
        return self._longest_line is not None

    def keep_lines_whole(self) -> None:
        """This is for a job that cannot read the start of a line alone, as with JSON."""
        self._longest_line = None

    def sample(self) -> Source:
        """Small files, such as the small side of a join, stay whole."""
        most = self._most
        most_files = max(_MOST_FILES, _MOST_FILES * most // 2000) // len(set(self._input_of))
        positions: list[int] = []
        for _, group in groupby(range(len(self._files)), self._input_of.__getitem__):
            files = list(group)
            count = min(len(files), max(most_files, 1))
            positions += (files[len(files) * part // count] for part in range(count))
        positions.sort(key=self._lengths.__getitem__)
        taken = len(positions)
        chosen: dict[int, TextFile] = {}
        lines_left, bytes_left = most, most * _BYTES_PER_LINE
        for done, position in enumerate(positions):
            length, size = self._lengths[position], max(self._sizes[position], 1)
            share = max(2, min(lines_left, bytes_left * length // size) // (taken - done))
            chosen[position] = file = self._read(position, _stretches(length, share))
            lines_left -= len(file.lines)
            bytes_left -= sum(map(len, file.lines))
        return tuple(chosen[position] for position in sorted(chosen))

    def named(self, text: str) -> Source:
        """Reads the lines that a --lines value such as 3,7-9 names."""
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
        if self._longest_line:
            lines = [_shortened(line, self._longest_line) for line in lines]
        return TextFile(file.path.absolute(), (*lines,), (*numbers,), self._input_of[position])


def line_list(source: Source) -> str:
    """Writes the lines' numbers as --lines takes them, such as 3,7-9."""
    numbers = (number for file in source for number in file.numbers)
    runs = ([number for _, number in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]))
    return ",".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def _stretches(length: int, share: int) -> list[range]:
    """Chooses a few runs of adjacent lines, which include the file's first and last."""
    if share >= length:
        return [range(length)]
    count = min(_STRETCHES, share)
    size = share // count
    starts = ((length - size) * part // (count - 1) for part in range(count))
    return [range(start, start + size) for start in starts]


def _shortened(line: bytes, limit: int) -> bytes:
    """Cuts a long line after a whole word if there is one, and otherwise after a whole character."""
    if len(line) <= limit:
        return line
    start = line[:limit]
    end = max(map(start.rfind, (b" ", b"\t", b",", b";")))
    return (start[:end] if end > 0 else start.decode(errors="ignore").encode()) + b"\n"


def size_of(source: Source) -> int:
    return sum(len(line) for file in source for line in file.lines)


def read_lines(path: Path) -> Iterator[bytes]:
    # In text mode lines end where Hadoop ends them, and Latin-1 gives every byte back unchanged.
    with io.TextIOWrapper(open_decompressed(path), encoding="latin-1", newline="") as file:
        yield from map(methodcaller("encode", "latin-1"), file)
