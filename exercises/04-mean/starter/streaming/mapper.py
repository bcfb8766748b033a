"""Reads lines such as `oslo,12`, and writes a key, a tab and a value for each."""

import sys

for line in sys.stdin:
    key, number = line.rstrip("\n").split(",")
    print(key, number, sep="\t")
