import sys
from itertools import groupby

rows = (line.rstrip("\n").split("\t") for line in sys.stdin)
for product, group in groupby(rows, key=lambda row: row[0]):
    price = "?"
    for _, table, value in group:
        if table == "price":
            price = value
        else:
            print(value, product, price, sep="\t")
