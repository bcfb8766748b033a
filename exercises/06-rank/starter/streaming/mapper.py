"""Reads lines that each hold a whole number, and writes a key, a tab and a value for each."""

import sys

for line in sys.stdin:
    print(int(line), 1, sep="\t")
