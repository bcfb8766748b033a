"""Reads a task's records once, counts them all, and keeps those of the chosen keys."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from operator import itemgetter
from pathlib import Path

from mrlab.engines.local import LineFormat, Pair, Records
from mrlab.engines.local.reading import InputFormat, read_split
from mrlab.tools.explain.detail import Detail
from mrlab.tools.explain.story import Box, Row

_BLOCK = 1 << 18


def blocks(files: Iterable[Path]) -> Iterator[bytes]:
    """The lines that scripts read or wrote, many at a time."""
    for file in files:
        with file.open("rb") as source:
            while block := source.read(_BLOCK):
                yield block if block.endswith(b"\n") else block + source.readline()


def part_blocks(parts: Iterable[Path]) -> Iterator[bytes]:
    """A part file may be compressed."""
    for part in parts:
        yield from (block for block, _ in read_split(part, 0, part.stat().st_size, InputFormat()))


def written_pairs(files: Iterable[Path], form: LineFormat) -> Iterator[list[Pair]]:
    return map(form.pairs, blocks(files))


def stored_pairs(stores: Iterable[Records]) -> Iterator[list[Pair]]:
    return (batch.pairs() for records in stores for batch in records.batches)


def keys_of(batches: Iterable[list[Pair]]) -> Iterator[bytes]:
    for pairs in batches:
        yield from map(itemgetter(0), pairs)


def record_box(batches: Iterable[list[Pair]], chosen: Mapping[bytes, int], detail: Detail) -> Box:
    box = Box()
    for pairs in batches:
        keys = list(map(itemgetter(0), pairs))
        places = {place for place, key in enumerate(keys[: max(detail.head - box.count, 0)]) if key in chosen}
        for key, count in Counter(filter(chosen.__contains__, keys)).items():
            seen, place = box.tally.get(chosen[key], 0), -1
            for _ in range(min(count, detail.per_key - seen)):
                places.add(place := keys.index(key, place + 1))
            box.tally[chosen[key]] = seen + count
        box.rows += (Row(box.count + at, detail.clip(pairs[at][1]), [chosen[keys[at]]]) for at in sorted(places))
        box.count += len(pairs)
    return box


def line_box(
    text: Iterable[bytes], keys_at: Mapping[int, Collection[int]], detail: Detail, columns: Mapping[int, int] = {}
) -> Box:
    """The first lines, and those of `keys_at`. A long line is cut so that its entry in `columns` stays."""
    box = Box()
    wanted = sorted({*range(detail.head), *keys_at}, reverse=True)
    for block in text:
        end = box.count + block.count(b"\n")
        lines = block.split(b"\n") if wanted and wanted[-1] < end else []
        while wanted and wanted[-1] < end:
            place = wanted.pop()
            line = detail.clip(lines[place - box.count], columns.get(place, 0))
            box.rows.append(Row(place, line, sorted(keys_at.get(place, ()))))
        box.count = end
    return box
