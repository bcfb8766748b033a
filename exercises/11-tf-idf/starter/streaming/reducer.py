"""Reads the mappers' lines, sorted by key, and should write each word's score in each of its documents."""

import sys
from itertools import groupby

rows = (line.rstrip("\n").split("\t") for line in sys.stdin)
for word, group in groupby(rows, key=lambda row: row[0]):
    # TODO: Work out idf. It needs this word's df, and the number of all documents.
    idf = 1.0
    for _, document, tf in group:
        print(word, document, f"{float(tf) * idf:.4f}", sep="\t")
