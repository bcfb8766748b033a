#!/usr/bin/env python3
"""Step 2, reduce: move each centre to the mean of its points. The output has the same form as step 1's."""

import sys
from fractions import Fraction
from itertools import groupby

from centres import read_centres, write_centre


def main() -> None:
    old_centres = read_centres()
    rows = (line.rstrip("\n").split("\t") for line in sys.stdin)
    moved = 0
    for cluster, group in groupby(rows, key=lambda row: int(row[0])):
        _, sizes, *axes = zip(*group, strict=True)  # Each mapper has sent one row.
        size = sum(map(int, sizes))
        centre = old_centres[cluster]
        if size:
            centre = tuple(float(sum(map(Fraction, sums)) / size) for sums in axes)
        write_centre(cluster, size, centre)
        if centre != old_centres[cluster]:
            moved += 1
    # Hadoop adds up all the reducers' counts, and the loop ends when the sum is 0.
    print(f"reporter:counter:KMeans,Moved,{moved}", file=sys.stderr)


if __name__ == "__main__":
    main()
