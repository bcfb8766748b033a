"""Reads lines such as `7,the map the key`, and writes a key, a tab and a value for each different word."""

import sys
from collections import Counter

for line in sys.stdin:
    document, text = line.split(",")
    for word, count in Counter(text.split()).items():
        # TODO: Write tf in place of the count.
        print(word, document, count, sep="\t")
