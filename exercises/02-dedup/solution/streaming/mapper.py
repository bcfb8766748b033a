"""Passes each line on. A line with no tab is all key, so the shuffle brings equal lines together."""

import sys

for line in sys.stdin:
    print(line.rstrip("\n"))
