import sys
from itertools import groupby

rows = (line.rstrip("\n").split("\t") for line in sys.stdin)
for product, group in groupby(rows, key=lambda row: row[0]):
    _, sums, counts = zip(*group, strict=True)
    print(product, sum(map(float, sums)), sum(map(int, counts)), sep="\t")
