#!/usr/bin/env python3
"""Reduce: each month's readings arrive hottest first, so its first two different days are the answer."""

import sys
from itertools import groupby

DAYS = 2


def main() -> None:
    rows = (line.split() for line in sys.stdin)
    for _month, readings in groupby(rows, key=lambda row: row[0]):
        hottest: set[str] = set()
        for _, temperature, day in readings:
            if len(hottest) < DAYS and day not in hottest:
                hottest.add(day)
                print(f"{day}\t{temperature}")


if __name__ == "__main__":
    main()
