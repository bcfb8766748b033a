"""Step 3: writes the distance of each place that can be reached."""

import sys

for line in sys.stdin:
    place, distance, _ = line.split("\t")
    if distance != "inf":
        print(place, distance, sep="\t")
