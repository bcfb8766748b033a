#!/usr/bin/env python3
"""Map: write `word<TAB>next word`. Unlike a word count's, these values differ, so the shuffle must move each one."""

import sys
from itertools import pairwise


def main() -> None:
    write = sys.stdout.write
    for line in sys.stdin:
        for word, follower in pairwise(line.split()):
            write(f"{word}\t{follower}\n")


if __name__ == "__main__":
    main()
