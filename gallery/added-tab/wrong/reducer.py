import sys
from itertools import groupby

shops = (line.rstrip("\n") for line in sys.stdin)
for shop, group in groupby(shops):
    print(f"{shop}: {len(list(group))}")
