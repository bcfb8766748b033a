#!/usr/bin/env python3
"""Step 1, reduce: write each page once, as `page<TAB>rank<TAB>link<TAB>link…`. Every rank starts at 1."""

import sys
from itertools import groupby


def main() -> None:
    rows = (line.rstrip("\n").split("\t") for line in sys.stdin)
    for page, group in groupby(rows, key=lambda row: row[0]):
        links = sorted({link for _, link in group if link})  # The set drops repeats.
        print(page, 1.0, *links, sep="\t")


if __name__ == "__main__":
    main()
