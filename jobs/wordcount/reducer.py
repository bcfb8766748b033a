#!/usr/bin/env python3
"""Reduce: add up each word's counts. It writes what it reads, `word<TAB>count`, so it is the combiner too."""

import sys


def main() -> None:
    write = sys.stdout.write
    current = None
    total = 0
    for line in sys.stdin:
        word, count = line.split("\t")
        # The lines arrive sorted by word, so a new word means that the last one is complete.
        if word != current:
            if current is not None:
                write(f"{current}\t{total}\n")
            current = word
            total = 0
        total += int(count)
    # No new word follows the last one. A reducer may also get no lines at all.
    if current is not None:
        write(f"{current}\t{total}\n")


if __name__ == "__main__":
    main()
