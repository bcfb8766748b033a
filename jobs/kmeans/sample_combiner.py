#!/usr/bin/env python3
"""Step 1, combine: keep only the lowest tickets, so that the one reducer need not read all the points."""

import sys

from sample import read_winners


def main() -> None:
    sys.stdout.writelines(read_winners())


if __name__ == "__main__":
    main()
