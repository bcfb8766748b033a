"""Writes each key once."""

import sys
from itertools import groupby

# Hadoop puts a tab after each key, even where there is no value.
for visit, _ in groupby(line.rstrip("\t\n") for line in sys.stdin):
    print(visit)
