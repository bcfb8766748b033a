#!/usr/bin/env python3
"""Step 1, reduce: gather each user's basket, and send it to the blocks, once to be counted and once to be scored."""

import sys
from itertools import groupby

from blocks import BLOCKS, block_of


def main() -> None:
    rows = (line.rstrip("\n").split("\t") for line in sys.stdin)
    for user, holdings in groupby(rows, key=lambda row: row[0]):
        items = sorted({item for _, item in holdings})  # The set drops repeats.
        basket = "\t".join(items)
        # A basket adds to the counts only in its own items' blocks, but any block may have an item to recommend.
        for block in sorted({block_of(item) for item in items}):
            print(f"{block}\tcount\t{user}\t{basket}")
        for block in range(BLOCKS):
            print(f"{block}\tscore\t{user}\t{basket}")


if __name__ == "__main__":
    main()
