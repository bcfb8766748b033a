"""Reads lines such as `green tea,2,350`, and writes a key, a tab and a value for each."""

import sys

for line in sys.stdin:
    product, quantity, price = line.rstrip("\n").split(",")
    # TODO: Skip the heading, and write the sale's revenue in place of the price.
    print(product, quantity, price, sep="\t")
