"""Reads the mappers' lines, sorted by key, and should write each word with its documents and counts."""

import sys
from itertools import groupby

rows = (line.rstrip("\n").split("\t") for line in sys.stdin)
for word, group in groupby(rows, key=lambda row: row[0]):
    # TODO: Write each document once, in order, with its count.
    print(word, ",".join(document for _, document in group), sep="\t")
