#!/usr/bin/env python3
"""Step 1, reduce: choose the first centres from the sample, each as far as possible from those before it."""

import math
import sys

from centres import check_dimensions, write_centre
from options import read_options
from sample import read_winners


def main() -> None:
    k = read_options().k
    sample = sorted(tuple(map(float, line.split("\t")[1:])) for line in read_winners())
    if 0 < len(sample) < k:
        print(f"The input has only {len(sample)} different points, so there are not {k} clusters.", file=sys.stderr)
    # Each point's distance to the nearest centre so far. On a tie max() takes the first, which is the lowest point.
    distances = dict.fromkeys(sample, math.inf)
    for cluster in range(1, min(k, len(sample)) + 1):
        centre = max(distances, key=lambda point: distances[point])
        write_centre(cluster, 0, centre)
        for point in sample:
            check_dimensions(point, centre)
            distances[point] = min(distances[point], math.dist(point, centre))


if __name__ == "__main__":
    main()
