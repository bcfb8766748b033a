"""Reads the mappers' lines, sorted by key, and should write each product's units and revenue."""

import sys
from itertools import groupby

rows = (line.rstrip("\n").split("\t") for line in sys.stdin)
for product, group in groupby(rows, key=lambda row: row[0]):
    units = revenue = 0
    for _row in group:
        # TODO: Add the row's numbers to the totals. Its fields are text.
        pass
    print(product, units, revenue, sep="\t")
