import sys
from itertools import groupby

rows = (line.rstrip("\n").split("\t") for line in sys.stdin)
for shop, group in groupby(rows, key=lambda row: row[0]):
    products = {product for _, product in group}
    print(shop, ",".join(sorted(products)), sep="\t")
