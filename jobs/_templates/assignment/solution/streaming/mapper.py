"""Reads lines such as `coast,14`, and writes the key, a tab and the value."""

import sys

for line in sys.stdin:
    station, temperature = line.rstrip("\n").split(",")
    print(station, temperature, sep="\t")
