"""Writes each number as a sum and a count, which is the form that the combiner writes too."""

import sys

for line in sys.stdin:
    key, number = line.rstrip("\n").split(",")
    print(key, number, 1, sep="\t")
