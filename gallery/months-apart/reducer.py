import sys
from itertools import groupby

rows = (line.rstrip("\n").split("\t") for line in sys.stdin)
for month, group in groupby(rows, key=lambda row: row[0][:7]):
    print(month, sum(int(amount) for _, amount in group), sep="\t")
