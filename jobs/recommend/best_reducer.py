#!/usr/bin/env python3
"""Step 3, reduce: pick each user's best items from the shortlists of all the blocks."""

import sys
from itertools import groupby

from ranking import best_items


def main() -> None:
    rows = (line.rstrip("\n").split("\t") for line in sys.stdin)
    for user, shortlists in groupby(rows, key=lambda row: row[0]):
        scores = {item: int(score) for _, item, score in shortlists}
        print(user, "\x01".join(best_items(scores)), sep="\t")


if __name__ == "__main__":
    main()
