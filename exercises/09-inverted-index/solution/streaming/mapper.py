"""Writes each word of a line, with its document and how often it stands in the line."""

import re
import sys
from collections import Counter

for line in sys.stdin:
    document, text = line.split(",", 1)
    for word, count in Counter(re.findall("[a-z]+", text.lower())).items():
        print(word, document, count, sep="\t")
