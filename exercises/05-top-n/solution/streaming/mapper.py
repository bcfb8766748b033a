"""Writes each line's song and plays."""

import sys

for line in sys.stdin:
    song, plays = line.rstrip("\n").split(",")
    print(song, plays, sep="\t")
