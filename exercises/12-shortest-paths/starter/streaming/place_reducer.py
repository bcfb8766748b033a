"""Step 1, reduce: writes a row for each place that a road leaves.

Its three fields are the place, its distance so far, and its roads, such as `a:4 b:9`. An unknown distance is `inf`,
which float() reads as infinity.
"""

import sys
from itertools import groupby

rows = (line.rstrip("\n").split("\t") for line in sys.stdin)
for place, group in groupby(rows, key=lambda row: row[0]):
    print(place, 0 if place == "home" else "inf", " ".join(sorted(road for _, road in group)), sep="\t")
