import sys
from itertools import groupby

rows = (line.split() for line in sys.stdin)
for product, group in groupby(rows, key=lambda row: row[0]):
    print(product, sum(int(amount) for _, amount in group), sep="\t")
