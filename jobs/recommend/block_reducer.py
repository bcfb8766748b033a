#!/usr/bin/env python3
"""Step 2, reduce: count what is held together with a block's items, and then score those items for each user.

Writes each user's best items of the block, as `user<TAB>item<TAB>score`.
"""

import sys
from collections import Counter, defaultdict
from itertools import groupby

from blocks import block_of
from ranking import best_items


def score(basket: list[str], together: dict[str, Counter[str]]) -> dict[str, int]:
    scores: dict[str, int] = {}
    for item in basket:
        if item in together:
            for candidate, count in together[item].items():
                scores[candidate] = scores.get(candidate, 0) + count
    for item in basket:
        scores.pop(item, None)
    return scores


def main() -> None:
    rows = (line.rstrip("\n").split("\t") for line in sys.stdin)
    for block, baskets in groupby(rows, key=lambda row: int(row[0])):
        # together[item][candidate] is the number of users who hold both. Every candidate is in this block.
        together: defaultdict[str, Counter[str]] = defaultdict(Counter)
        # "count" sorts before "score", so the counts are complete before the first user is scored.
        for _, tag, user, *basket in baskets:
            if tag == "count":
                # Interning keeps one copy of each name, which saves memory and speeds up the look-ups.
                candidates = [sys.intern(item) for item in basket if block_of(item) == block]
                for item in basket:
                    together[item].update(candidates)
            else:
                scores = score(basket, together)
                for item in best_items(scores):
                    print(f"{user}\t{item}\t{scores[item]}")


if __name__ == "__main__":
    main()
