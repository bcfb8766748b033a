"""Reads lines such as `blue moon,12`, and writes a key, a tab and a value for each."""

import sys

for line in sys.stdin:
    song, plays = line.rstrip("\n").split(",")
    print(song, plays, sep="\t")
