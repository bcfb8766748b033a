#!/usr/bin/env python3
"""Step 2, map: add each point to the cluster with the nearest centre, and write each cluster's size and sums."""

import math
from decimal import MAX_PREC, Decimal, getcontext

from centres import check_dimensions, read_centres
from points import read_points


def main() -> None:
    getcontext().prec = MAX_PREC  # The sums are exact, so they do not depend on which mapper gets which points.
    centres = read_centres()
    sizes = dict.fromkeys(centres, 0)
    sums = {cluster: [Decimal(0)] * len(centre) for cluster, centre in centres.items()}
    for point in read_points(report_skips=False):  # Step 1 has read the same lines, and reported them.
        check_dimensions(point, centres[1])
        _, nearest = min((math.dist(point, centre), cluster) for cluster, centre in centres.items())
        sizes[nearest] += 1
        for axis, coordinate in enumerate(point):
            sums[nearest][axis] += Decimal(str(coordinate))
    # A cluster with no points is written too, or it would be lost.
    for cluster in centres:
        print(cluster, sizes[cluster], *sums[cluster], sep="\t")


if __name__ == "__main__":
    main()
