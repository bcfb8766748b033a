"""Step 2, reduce: should write each place's row again, with the least of its distance and its offers."""

import math
import sys
from itertools import groupby

rows = (line.rstrip("\n").split("\t") for line in sys.stdin)
for place, group in groupby(rows, key=lambda row: row[0]):
    distance, roads = math.inf, ""
    for _, kind, *fields in group:
        if kind == "place":
            distance, roads = float(fields[0]), fields[1]
        # TODO: Take the offers into account.
    # TODO: Count the places that came nearer. Hadoop reads reporter:counter:GROUP,COUNTER,1 on standard error.
    print(place, f"{distance:.0f}", roads, sep="\t")
