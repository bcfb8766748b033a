#!/usr/bin/env python3
"""Step 2, reduce: drop the labels. The bucket's lines arrive in order."""

import sys


def main() -> None:
    for line in sys.stdin:
        _label, number, text = line.split("\t", 2)
        # Hadoop puts a tab after the key even where no value follows.
        print(number, text.rstrip("\t\n"), sep="\t")


if __name__ == "__main__":
    main()
