"""Step 2, map: passes each place's row on, and offers a distance to each of its neighbours."""

import sys

for line in sys.stdin:
    place, distance, roads = line.rstrip("\n").split("\t")
    # The next round reads only this round's result, so the roads must travel through the shuffle too.
    print(place, "place", distance, roads, sep="\t")
    if distance != "inf":
        for road in roads.split():
            end, length = road.split(":")
            print(end, "offer", int(distance) + int(length), sep="\t")
