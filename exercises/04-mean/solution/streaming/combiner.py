"""Adds up each key's sums and counts. It must not divide, because a mean of means is not the mean."""

import sys
from itertools import groupby

rows = (line.rstrip("\n").split("\t") for line in sys.stdin)
for key, group in groupby(rows, key=lambda row: row[0]):
    total = count = 0
    for row in group:
        total += int(row[1])
        count += int(row[2])
    print(key, total, count, sep="\t")
