"""Writes each word's row piece by piece. Its documents arrive in order, so none need be kept."""

import sys
from itertools import groupby

rows = (line.rstrip("\n").split("\t") for line in sys.stdin)
for word, group in groupby(rows, key=lambda row: row[0]):
    print(word, end="")
    separator = "\t"
    for document, counts in groupby(group, key=lambda row: row[1]):
        print(f"{separator}{document}:{sum(int(row[2]) for row in counts)}", end="")
        separator = ","
    print()
