#!/usr/bin/env python3
"""Step 3, reduce: add up the counts from a user's items, and write the best items that the user lacks."""

import heapq
import sys
from collections import defaultdict
from itertools import groupby

ITEMS = 10


def main() -> None:
    rows = (line.rstrip("\n").split("\t") for line in sys.stdin)
    for user, group in groupby(rows, key=lambda row: row[0]):
        held = set()
        scores: defaultdict[str, int] = defaultdict(int)
        for _, item, *counts in group:
            held.add(item)
            for neighbour, count in zip(counts[::2], counts[1::2], strict=True):
                scores[neighbour] += int(count)
        best = heapq.nsmallest(ITEMS, scores.keys() - held, key=lambda name: (-scores[name], name))
        if best:
            print(user, "\x01".join(best), sep="\t")


if __name__ == "__main__":
    main()
