"""Step 2, map: writes each word of a document with its tf. That is not rounded, or the error would grow."""

import sys
from collections import Counter

for line in sys.stdin:
    document, text = line.split(",")
    words = text.split()
    for word, count in Counter(words).items():
        print(word, document, count / len(words), sep="\t")
