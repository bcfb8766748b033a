"""Reads the mappers' lines, sorted by key, and should write each grandchild with each grandparent."""

import sys
from itertools import groupby

rows = (line.rstrip("\n").split("\t") for line in sys.stdin)
for person, group in groupby(rows, key=lambda row: row[0]):
    for _, _relation, relative in group:
        # TODO: This writes parents. Write grandparents in their place.
        print(person, relative, sep="\t")
