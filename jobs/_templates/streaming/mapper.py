"""Reads lines such as `apples,3`, and writes the key, a tab and the value."""

import sys

for line in sys.stdin:
    if not line.strip():
        continue
    product, amount = line.split(",")
    # Standard output is the data. To debug, use print(..., file=sys.stderr).
    print(product.strip(), int(amount), sep="\t")
