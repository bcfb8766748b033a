"""Reads the mappers' lines, sorted by key, and should write each number after its rank."""

import sys
from itertools import groupby

rows = (line.rstrip("\n").split("\t") for line in sys.stdin)
for number, group in groupby(rows, key=lambda row: row[0]):
    # TODO: Work out the rank. And see in which order the numbers arrive.
    rank = 1
    for _ in group:
        print(rank, number, sep="\t")
