"""Reads `date,shop,product,amount`, and writes the product and the amount."""

import sys

for line in sys.stdin:
    date, shop, product, amount = line.strip().split(",")
    print(product, amount, sep="\t")
