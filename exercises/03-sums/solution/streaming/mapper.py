"""Writes each sale's product, units and revenue."""

import sys

HEADING = "product,quantity,price"

for line in sys.stdin:
    # Only the first split starts with the heading, so its position cannot tell it from a sale.
    if line.rstrip("\n") != HEADING:
        product, quantity, price = line.split(",")
        print(product, quantity, int(quantity) * int(price), sep="\t")
