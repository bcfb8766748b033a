"""Step 2, map: reads the places' rows, and should offer a distance to each neighbour."""

import sys

for line in sys.stdin:
    place, distance, roads = line.rstrip("\n").split("\t")
    print(place, "place", distance, roads, sep="\t")
    # TODO: If the distance is known, write an offer for the end of each road.
