#!/usr/bin/env python3
"""Step 1, map: write each point after its ticket, as `ticket<TAB>x<TAB>y…`."""

from points import read_points
from sample import ticket


def main() -> None:
    for point in read_points():
        print(ticket(point), *point, sep="\t")


if __name__ == "__main__":
    main()
