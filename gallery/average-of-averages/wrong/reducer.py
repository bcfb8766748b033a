import sys
from itertools import groupby

rows = (line.rstrip("\n").split("\t") for line in sys.stdin)
for product, group in groupby(rows, key=lambda row: row[0]):
    amounts = [float(amount) for _, amount in group]
    print(product, sum(amounts) / len(amounts), sep="\t")
