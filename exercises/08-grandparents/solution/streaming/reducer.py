"""Writes each of a person's children with each of that person's parents."""

import sys
from itertools import groupby, product

rows = (line.rstrip("\n").split("\t") for line in sys.stdin)
for _person, group in groupby(rows, key=lambda row: row[0]):
    relatives: dict[str, list[str]] = {"child": [], "parent": []}
    # The two kinds come in any order, so nothing can be written before the last row.
    for _, relation, relative in group:
        relatives[relation].append(relative)
    for grandchild, grandparent in product(relatives["child"], relatives["parent"]):
        print(grandchild, grandparent, sep="\t")
