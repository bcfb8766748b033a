"""Reads the mappers' lines, sorted by key, and should write each order with its customer's name."""

import sys
from itertools import groupby

rows = (line.rstrip("\n").split("\t") for line in sys.stdin)
for _customer, group in groupby(rows, key=lambda row: row[0]):
    for _, tag, *fields in group:
        # TODO: This shows what arrives. Write the joined rows in its place.
        print(tag, *fields, sep="\t")
