"""Reads lines such as `bread,milk,tea`, and writes each pair of items as a key, with a count of 1."""

import sys
from itertools import permutations

for line in sys.stdin:
    items = line.rstrip("\n").split(",")
    # TODO: An item may stand twice in a basket. And decide between pairs, as here, and stripes.
    for item, other in permutations(items, 2):
        print(f"{item},{other}", 1, sep="\t")
