"""Step 3: should write the distance of each place that can be reached."""

import sys

for line in sys.stdin:
    place, distance, _ = line.split("\t")
    # TODO: Leave out the places that were never reached.
    print(place, distance, sep="\t")
