import sys

seen = set()
for line in sys.stdin:
    date, shop, product, amount = line.strip().split(",")
    if (shop, product) not in seen:
        seen.add((shop, product))
        print(shop, product, sep="\t")
