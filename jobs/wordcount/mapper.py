#!/usr/bin/env python3
"""Map: write `word<TAB>1` for every word. The text before the first tab is the key."""

import sys


def main() -> None:
    write = sys.stdout.write  # This is quicker than print.
    for line in sys.stdin:
        for word in line.split():
            write(f"{word}\t1\n")


if __name__ == "__main__":
    main()
