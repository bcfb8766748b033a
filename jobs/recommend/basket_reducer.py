#!/usr/bin/env python3
"""Step 1, reduce: tell each item in a user's basket what else is in it, and whose it is."""

import sys
from itertools import groupby


def main() -> None:
    rows = (line.rstrip("\n").split("\t") for line in sys.stdin)
    for user, holdings in groupby(rows, key=lambda row: row[0]):
        items = sorted({item for _, item in holdings})  # the set drops repeats
        basket = "\t".join(items)
        for item in items:
            print(f"{item}\tbasket\t{basket}")
            print(f"{item}\tuser\t{user}")


if __name__ == "__main__":
    main()
