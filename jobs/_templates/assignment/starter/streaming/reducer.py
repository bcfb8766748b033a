"""Reads the mappers' lines, sorted by key, and should write each station's highest temperature."""

import sys
from itertools import groupby

rows = (line.rstrip("\n").split("\t") for line in sys.stdin)
for station, group in groupby(rows, key=lambda row: row[0]):
    # TODO: This writes every reading. Write only the highest.
    for _, temperature in group:
        print(station, temperature, sep="\t")
