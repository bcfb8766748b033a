#!/usr/bin/env python3
"""Step 2, reduce: count each pair's common friends, unless the two are friends already."""

import sys
from collections import Counter
from itertools import groupby


def main() -> None:
    rows = (line.rstrip("\n").split("\t") for line in sys.stdin)
    for (greater, lesser), links in groupby(rows, key=lambda row: row[:2]):
        kinds = Counter(link[2] for link in links)
        if not kinds["direct"]:
            print(f"{greater}:{lesser}\t{kinds['via']}")


if __name__ == "__main__":
    main()
