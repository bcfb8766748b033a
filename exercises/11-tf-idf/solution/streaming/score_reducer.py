"""Step 2, reduce: a word has one row for each of its documents, so the number of its rows is its df."""

import math
import sys
from itertools import groupby
from pathlib import Path

documents = int(Path("count.txt").read_text())

rows = (line.rstrip("\n").split("\t") for line in sys.stdin)
for word, group in groupby(rows, key=lambda row: row[0]):
    postings = list(group)
    idf = math.log(documents / len(postings))
    for _, document, tf in postings:
        print(word, document, f"{float(tf) * idf:.4f}", sep="\t")
