#!/usr/bin/env python3
"""Step 1, reduce: keep the lowest tickets of all mappers, so that a large split counts for more than a small one."""

import heapq
import sys

from lottery import SAMPLE_SIZE


def main() -> None:
    sys.stdout.writelines(heapq.nsmallest(SAMPLE_SIZE, sys.stdin))


if __name__ == "__main__":
    main()
