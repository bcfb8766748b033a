#!/usr/bin/env python3
"""Step 3, reduce: divide each rank by the total, so that the ranks add up to 1."""

import sys


def main() -> None:
    total = 0.0
    # "all" sorts before "page", so the total is complete before the first page arrives.
    for line in sys.stdin:
        tag, rank, page = line.rstrip("\t\n").split("\t")
        if tag == "all":
            total += float(rank)
        elif tag == "page":
            print(f"{page}\t{float(rank) / total:.6g}")


if __name__ == "__main__":
    main()
