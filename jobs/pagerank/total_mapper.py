#!/usr/bin/env python3
"""Step 3, map: write each rank twice, once towards the total and once for its page."""

import sys


def main() -> None:
    for line in sys.stdin:
        page, rank, *_ = line.rstrip("\n").split("\t")
        # Hadoop's comparator cannot read an exponent, as in 1e-05, so the number is written out.
        for tag in ("all", "page"):
            print(f"{tag}\t{float(rank):.12f}\t{page}")


if __name__ == "__main__":
    main()
