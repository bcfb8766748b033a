#!/usr/bin/env python3
"""Reduce: count the different words that follow each word."""

import sys
from itertools import groupby
from operator import itemgetter


def main() -> None:
    for word, pairs in groupby((line.split("\t") for line in sys.stdin), itemgetter(0)):
        sys.stdout.write(f"{word}\t{len({follower for _, follower in pairs})}\n")


if __name__ == "__main__":
    main()
