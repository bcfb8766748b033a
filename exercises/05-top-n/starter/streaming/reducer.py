"""Reads the mappers' lines, sorted by key, and should write the five most played songs."""

import sys
from itertools import groupby

rows = (line.rstrip("\n").split("\t") for line in sys.stdin)
for song, group in groupby(rows, key=lambda row: row[0]):
    total = sum(int(plays) for _, plays in group)
    # TODO: This writes every song. Keep the best five, and write them at the end.
    print(song, total, sep="\t")
