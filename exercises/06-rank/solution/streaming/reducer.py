"""Reads the numbers from the smallest up, and writes each after its rank."""

import sys
from itertools import groupby

written = 0
for number, repeats in groupby(int(line) for line in sys.stdin):
    rank = written + 1
    for _ in repeats:
        print(rank, number, sep="\t")
        written += 1
