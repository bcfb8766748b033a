"""Reads `date,shop,product,amount`, and writes the shop and the product."""

import sys

for line in sys.stdin:
    date, shop, product, amount = line.strip().split(",")
    print(shop, product, sep="\t")
