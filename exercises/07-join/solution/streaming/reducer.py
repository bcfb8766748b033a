"""Writes each order with its customer's name. The name arrives first, so no order need be kept."""

import sys
from itertools import groupby

rows = (line.rstrip("\n").split("\t") for line in sys.stdin)
for _customer, group in groupby(rows, key=lambda row: row[0]):
    name = None
    for _, tag, *fields in group:
        if tag == "customer":
            name = fields[0]
        elif name is not None:
            order, amount = fields
            print(order, name, amount, sep="\t")
