"""Reads the mappers' lines, sorted by key, and should write each key's mean."""

import sys
from itertools import groupby

rows = (line.rstrip("\n").split("\t") for line in sys.stdin)
for key, group in groupby(rows, key=lambda row: row[0]):
    total = 0
    for _, number in group:
        total += int(number)
    # TODO: Write the mean, with two decimals, in place of the total.
    print(key, total, sep="\t")
