"""Writes each pair's count and share. An item's whole stripe is at hand, and so is its total."""

import sys

from stripes import added_stripes

for item, counts in added_stripes(sys.stdin):
    total = counts.total()
    for other, count in sorted(counts.items()):
        print(item, other, count, f"{count / total:.4f}", sep="\t")
