"""Cuts the input files into splits, one for each mapper."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, islice, pairwise
from pathlib import Path

from mrlab.engines.local.plan import MOST_TASKS, Plan
from mrlab.model.errors import UsageError
from mrlab.streaming_rules.codecs import codec_of, open_decompressed
from mrlab.streaming_rules.properties import JobConf
from mrlab.streaming_rules.reading import delimited

_HDFS_BLOCK = 128 * 1024 * 1024
# A last piece of up to a tenth more is not worth a mapper of its own.
_SLOP = 1.1
# One more mapper is worth starting only if it gets this much to read.
_WORTHWHILE_SPLIT = 4 * 1024 * 1024


@dataclass(frozen=True)
class Split:
    """A split has the lines that start after `start` and no later than `start + length`. The first split has line 1."""

    file: Path
    start: int
    length: int


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def make_splits(files: Sequence[Path], plan: Plan) -> list[Split]:
    """Returns the splits in the order of the map tasks, which is the longest first."""
    conditions = plan.conditions
    sizes = [file.stat().st_size for file in files]
    split_size = _split_size(sum(sizes), plan.conf, plan.step.allows_more_mappers)
    splits: list[Split] = []
    lines_before = 0
    for file, size in zip(files, sizes, strict=True):
        codec = codec_of(file)
        if plan.input.lines_per_split is not None:
            edges = _line_edges(file, plan.input.lines_per_split)
        elif conditions.cuts is not None:
            starts = _line_starts(file) if conditions.cuts else []
            offsets = (
                starts[cut - lines_before - 1] for cut in conditions.cuts if 1 < cut - lines_before <= len(starts)
            )
            edges = iter([0, *sorted(offset - 1 for offset in offsets if offset > 1 and not codec), size])
            lines_before += len(starts)
        elif codec and not codec.splittable:
            edges = iter([0, size])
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


def _line_starts(file: Path) -> list[int]:
    with open_decompressed(file) as stream:
        return list(accumulate((size for _, size in delimited(stream, None)), initial=0))[:-1]


def _split_size(total: int, conf: JobConf, allows_more_mappers: bool) -> int:
    mappers = conf.integer("mapreduce.job.maps", 2)
    if mappers < 0:
        raise UsageError(f"mapreduce.job.maps must be 0 or more, not {mappers}.")
    if allows_more_mappers and "mapreduce.job.maps" not in conf:
        mappers = max(mappers, min(cores(), total // _WORTHWHILE_SPLIT))
    smallest = conf.integer("mapreduce.input.fileinputformat.split.minsize", 1)
    return max(1, smallest, min(total // max(mappers, 1), _HDFS_BLOCK))


def _even_edges(size: int, split_size: int) -> Iterator[int]:
    edge = 0
    yield edge
    while (size - edge) / split_size > _SLOP:
        edge += split_size
        yield edge
    yield size


def _line_edges(file: Path, lines_per_split: int) -> Iterator[int]:
    """Yields the edges of NLineInputFormat's splits, each of which ends on the last byte of a line."""
    if codec_of(file):
        raise UsageError(f"NLineInputFormat cannot count the lines of the compressed file {file}.", "Unpack it first.")
    yield 0
    count = end = 0
    with file.open("rb") as stream:
        for count, end in enumerate(accumulate(size for _, size in delimited(stream, None)), 1):
            if count % lines_per_split == 0:
                yield end - 1
    if count % lines_per_split:
        yield end - 1
