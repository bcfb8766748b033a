"""Adds up stripes, for both the combiner and the reducer."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby


def added_stripes(lines: Iterable[str]) -> Iterator[tuple[str, Counter[str]]]:
    rows = (line.split("\t") for line in lines)
    for item, group in groupby(rows, key=lambda row: row[0]):
        counts: Counter[str] = Counter()
        for _, stripe in group:
            counts.update(json.loads(stripe))
        yield item, counts
