"""Writes the sum of each key's values."""

import sys
from itertools import groupby

rows = (line.rstrip("\n").split("\t") for line in sys.stdin)
for key, group in groupby(rows, key=lambda row: row[0]):
    print(key, sum(int(value) for _, value in group), sep="\t")
