"""Adds up each song's plays, and writes the best five of the songs that this reducer gets."""

import heapq
import sys
from itertools import groupby

TOP = 5

rows = (line.rstrip("\n").split("\t") for line in sys.stdin)
totals = ((song, sum(int(plays) for _, plays in group)) for song, group in groupby(rows, key=lambda row: row[0]))
# nsmallest reads one song at a time, and never holds more than five.
for song, total in heapq.nsmallest(TOP, totals, key=lambda entry: (-entry[1], entry[0])):
    print(song, total, sep="\t")
