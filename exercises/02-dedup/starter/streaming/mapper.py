"""Reads lines such as `2024-03-01 u7`, and writes a key, a tab and a value for each."""

import sys

for line in sys.stdin:
    day, user = line.split()
    # TODO: Choose the key. It is all that stands before the first tab, or the whole line if there is none.
    print(day, user, sep="\t")
