#!/usr/bin/env python3
"""Reduce: subtract the offset again. The lines already arrive in order."""

import sys

from offset import decode


def main() -> None:
    for line in sys.stdin:
        # Hadoop puts a tab after the key even where no value follows.
        key, _, text = line.rstrip("\t\n").partition("\t")
        print(f"{decode(key)}\t{text}")


if __name__ == "__main__":
    main()
