#!/usr/bin/env python3
"""Step 2, reduce: count what is held together with each item, and send the counts to each of its users.

Writes `user<TAB>item<TAB>neighbour<TAB>count<TAB>neighbour<TAB>count…`.
"""

import sys
from collections import Counter
from itertools import groupby


def main() -> None:
    rows = (line.rstrip("\n").split("\t") for line in sys.stdin)
    counts = ""
    # "basket" sorts before "user", so an item's counts are complete before its first user, who need not be kept.
    for (item, kind), group in groupby(rows, key=lambda row: row[:2]):
        if kind == "basket":
            together = Counter(neighbour for row in group for neighbour in row[2:])
            counts = "\t".join(f"{neighbour}\t{count}" for neighbour, count in sorted(together.items()))
        else:
            for _, _, user in group:
                print(f"{user}\t{item}\t{counts}")


if __name__ == "__main__":
    main()
