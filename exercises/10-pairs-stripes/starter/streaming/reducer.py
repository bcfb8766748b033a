"""Reads the mappers' lines, sorted by key, and should write each pair's count and share."""

import sys
from itertools import groupby

rows = (line.rstrip("\n").split("\t") for line in sys.stdin)
for pair, group in groupby(rows, key=lambda row: row[0]):
    item, other = pair.split(",")
    count = sum(int(row[1]) for row in group)
    # TODO: Work out the share. It needs the total of all pairs that start with this item.
    share = 0.0
    print(item, other, count, f"{share:.4f}", sep="\t")
