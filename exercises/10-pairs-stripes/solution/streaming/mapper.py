"""Writes a stripe for each item of a basket: the counts of all its partners, in one record."""

import json
import sys

for line in sys.stdin:
    items = sorted(set(line.rstrip("\n").split(",")))
    for item in items:
        if stripe := {other: 1 for other in items if other != item}:
            print(item, json.dumps(stripe), sep="\t")
