"""Reads lines such as `7,Map, then sort.`, and writes a key, a tab and a value for each word."""

import sys

for line in sys.stdin:
    document, text = line.split(",", 1)
    # TODO: This keeps capitals and punctuation.
    for word in text.split():
        print(word, document, sep="\t")
