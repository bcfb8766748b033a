"""Adds up each product's units and revenue."""

import sys
from itertools import groupby

rows = (line.rstrip("\n").split("\t") for line in sys.stdin)
for product, group in groupby(rows, key=lambda row: row[0]):
    units = revenue = 0
    for row in group:
        units += int(row[1])
        revenue += int(row[2])
    print(product, units, revenue, sep="\t")
