"""Reads the mappers' lines, sorted by key, and should write each visit once."""

import sys
from itertools import groupby

rows = (line.rstrip("\n").split("\t") for line in sys.stdin)
# Each turn of this loop has one key, and all the rows with that key.
for key, group in groupby(rows, key=lambda row: row[0]):
    # TODO: This writes every row, and so keeps the repeats.
    for _, value in group:
        print(key, value)
