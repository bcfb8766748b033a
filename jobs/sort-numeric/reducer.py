#!/usr/bin/env python3
"""Reduce: the lines arrive in order. Copy them without the tab that Hadoop puts between key and empty value."""

import sys


def main() -> None:
    for line in sys.stdin:
        number, _, text = line.rstrip("\t\n").partition("\t")
        print(f"{number}\t{text}")


if __name__ == "__main__":
    main()
