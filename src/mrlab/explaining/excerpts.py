"""Reads a task's records once, counts them all, and keeps those of the chosen keys."""

from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path

from mrlab.engines.local.bulk import count_lines
from mrlab.engines.local.records import Records
from mrlab.explaining.detail import Detail
from mrlab.explaining.page_data import Excerpt, Row
from mrlab.explaining.scanning import index_of_batch, index_of_lines, line_offsets
from mrlab.explaining.scanning.protocols import KeyIndex
from mrlab.streaming_rules.lines import LineFormat
from mrlab.streaming_rules.reading import InputFormat, read_split

_BLOCK = 2 << 20


def blocks(files: Iterable[Path]) -> Iterator[bytes]:
    """Yields the lines that scripts read or wrote, many at a time."""
    for file in files:
        with file.open("rb") as source:
            while block := source.read(_BLOCK):
                yield block if block.endswith(b"\n") else block + source.readline()


def lines_of(files: Iterable[Path]) -> Iterator[bytes]:
    return chain.from_iterable(block.split(b"\n")[:-1] for block in blocks(files))


def part_blocks(parts: Iterable[Path]) -> Iterator[bytes]:
    """Yields the lines of part files, which may be compressed."""
    for part in parts:
        yield from (block for block, _ in read_split(part, 0, part.stat().st_size, InputFormat(), count_lines))


def written_records(files: Iterable[Path], form: LineFormat) -> Iterator[KeyIndex]:
    return (index_of_lines(block, form) for block in blocks(files))


def stored_records(stores: Iterable[Records]) -> Iterator[KeyIndex]:
    return (index_of_batch(batch) for records in stores for batch in records.batches)


def numbered_groups(indexes: Iterable[KeyIndex]) -> Iterator[tuple[int, KeyIndex]]:
    """Yields each index after the number of its first group. That group may have begun in the index before."""
    count, last = 0, None
    for index in indexes:
        first = count - 1 if index.group_key(0) == last else count
        yield first, index
        count, last = first + index.group_count, index.group_key(index.group_count - 1)


def record_excerpt(indexes: Iterable[KeyIndex], chosen: Mapping[bytes, int], detail: Detail) -> Excerpt:
    excerpt = Excerpt()
    for index in indexes:
        for key, positions in index.find(chosen):
            number, start = chosen[key], excerpt.count
            seen = excerpt.tally.get(number, 0)
            kept = positions[: max(detail.per_key - seen, bisect_left(positions, detail.head - start))]
            excerpt.rows += (Row(start + at, detail.clip(index.value(at)), [number]) for at in kept)
            excerpt.tally[number] = seen + len(positions)
        excerpt.count += len(index)
    excerpt.rows.sort(key=lambda row: row.position)
    return excerpt


def line_excerpt(text: Iterable[bytes], keys_at: Mapping[int, Collection[int]], detail: Detail) -> Excerpt:
    """Keeps the first lines, and those in `keys_at`."""
    excerpt = Excerpt()
    wanted = sorted({*range(detail.head), *keys_at}, reverse=True)
    for block in text:
        end = excerpt.count + count_lines(block)
        offsets = line_offsets(block, 0) if wanted and wanted[-1] < end else []
        while wanted and wanted[-1] < end:
            position = wanted.pop()
            at = position - excerpt.count
            line = detail.clip(block[offsets[at] : offsets[at + 1] - 1])
            excerpt.rows.append(Row(position, line, sorted(keys_at.get(position, ()))))
        excerpt.count = end
    return excerpt
