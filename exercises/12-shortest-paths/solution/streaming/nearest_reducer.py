"""Step 2, reduce: writes each place's row again, with the least of its distance and its offers."""

import math
import sys
from itertools import groupby

improved = 0
rows = (line.rstrip("\n").split("\t") for line in sys.stdin)
for place, group in groupby(rows, key=lambda row: row[0]):
    # A place that no road leaves has no row until its first offer.
    distance, roads, offer = math.inf, "", math.inf
    for _, kind, *fields in group:
        if kind == "place":
            distance, roads = float(fields[0]), fields[1]
        else:
            offer = min(offer, float(fields[0]))
    if offer < distance:
        distance = offer
        improved += 1
    print(place, f"{distance:.0f}", roads, sep="\t")
print(f"reporter:counter:Paths,Improved,{improved}", file=sys.stderr)
