#!/usr/bin/env python3
"""Step 1, reduce: write each pair of a person's friends, since they have that person in common.

Writes `a<TAB>b<TAB>direct` for friends, and `a<TAB>b<TAB>via<TAB>person` for a common friend.
The name that sorts later always comes first, so that all the lines about one pair have the same key.
"""

import sys
from itertools import combinations, groupby


def main() -> None:
    rows = (line.rstrip("\n").split("\t") for line in sys.stdin)
    for person, friendships in groupby(rows, key=lambda row: row[0]):
        friends = sorted({friend for _, friend in friendships}, reverse=True)  # The set drops repeats.
        for friend in friends:
            if person > friend:
                print(f"{person}\t{friend}\tdirect")
        for greater, lesser in combinations(friends, 2):
            print(f"{greater}\t{lesser}\tvia\t{person}")


if __name__ == "__main__":
    main()
