#!/usr/bin/env python3
"""Step 2, reduce: add up a page's shares to get its new rank. The output has the same form as step 1's."""

import math
import sys
from itertools import groupby

from options import read_options


def main() -> None:
    options = read_options()
    rows = (line.rstrip("\n").split("\t") for line in sys.stdin)
    changed = 0
    for page, group in groupby(rows, key=lambda row: row[0]):
        old_rank = 0.0
        links: list[str] = []
        shares = []
        for _, tag, number, *rest in group:
            if tag == "page":
                old_rank, links = float(number), rest
            else:
                shares.append(float(number))
        # Values arrive in any order. The last digits of sum() depend on that order, and those of fsum() do not.
        rank = 1 - options.damping + options.damping * math.fsum(shares)
        print(page, rank, *links, sep="\t")
        if not math.isclose(rank, old_rank, rel_tol=options.tolerance):
            changed += 1
    # Hadoop adds up all the reducers' counts, and the loop ends when the sum is 0.
    print(f"reporter:counter:PageRank,Changed,{changed}", file=sys.stderr)


if __name__ == "__main__":
    main()
