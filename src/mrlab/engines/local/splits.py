"""Cuts the input files into splits, one for each mapper."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, islice, pairwise
from pathlib import Path

from mrlab.engines.local import codecs
from mrlab.engines.local.conditions import Conditions
from mrlab.engines.local.reading import InputFormat, delimited
from mrlab.model.errors import UsageError
from mrlab.model.properties import Settings

_HDFS_BLOCK = 128 * 1024 * 1024
# A last piece of up to a tenth more is not worth a mapper of its own.
_SLOP = 1.1
# A spare mapper pays for its start only with this much to read.
_WORTHWHILE_SPLIT = 4 * 1024 * 1024
MOST_TASKS = 100_000


@dataclass(frozen=True)
class Split:
    """Owns the lines that start after byte `start` and no later than `start + length`, and the first line if at 0."""

    file: Path
    start: int
    length: int


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def make_splits(
    files: Sequence[Path], settings: Settings, form: InputFormat, conditions: Conditions, spare_mappers: bool
) -> list[Split]:
    """In the order of the map tasks: the longest first."""
    sizes = [file.stat().st_size for file in files]
    split_size = conditions.split_size or _split_size(sum(sizes), settings, spare_mappers)
    splits: list[Split] = []
    for position, (file, size) in enumerate(zip(files, sizes, strict=True)):
        codec = codecs.for_input(file)
        cuts = conditions.cuts.get(position, conditions.cuts.get(file))
        if form.lines_per_split is not None:
            edges = _line_edges(file, form.lines_per_split)
        elif codec and not (codec.splittable and cuts is None):
            edges = iter([0, size])
        elif cuts is not None:
            edges = iter([0, *sorted({cut - 1 for cut in cuts if 1 < cut < size}), size])
        else:
            edges = _even_edges(size, split_size)
        splits += (Split(file, start, end - start) for start, end in islice(pairwise(edges), MOST_TASKS + 1))
        if len(splits) > MOST_TASKS:
            raise UsageError(
                f"The input makes more than {MOST_TASKS:,} map tasks, which is the local engine's limit.",
                "Ask for fewer mappers, or join small files.",
            )
    splits.sort(key=lambda split: -split.length)
    if conditions.empty_split and files:
        splits.append(Split(files[-1], sizes[-1], 0))
    return splits


def _split_size(total: int, settings: Settings, spare_mappers: bool) -> int:
    mappers = settings.integer("mapreduce.job.maps", 2)
    if mappers < 0:
        raise UsageError(f"mapreduce.job.maps must be 0 or more, not {mappers}.")
    if spare_mappers and "mapreduce.job.maps" not in settings:
        mappers = max(mappers, min(cores(), total // _WORTHWHILE_SPLIT))
    smallest = settings.integer("mapreduce.input.fileinputformat.split.minsize", 1)
    return max(1, smallest, min(total // max(mappers, 1), _HDFS_BLOCK))


def _even_edges(size: int, split_size: int) -> Iterator[int]:
    edge = 0
    yield edge
    while (size - edge) / split_size > _SLOP:
        edge += split_size
        yield edge
    yield size


def _line_edges(file: Path, lines_per_split: int) -> Iterator[int]:
    """NLineInputFormat ends each split on the last byte of a line."""
    if codecs.for_input(file):
        raise UsageError(f"NLineInputFormat cannot count the lines of the compressed file {file}.", "Unpack it first.")
    yield 0
    count = end = 0
    with file.open("rb") as stream:
        for count, end in enumerate(accumulate(size for _, size in delimited(stream, None)), 1):
            if count % lines_per_split == 0:
                yield end - 1
    if count % lines_per_split:
        yield end - 1
