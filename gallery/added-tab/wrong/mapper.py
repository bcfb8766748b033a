import sys

for line in sys.stdin:
    date, shop, product, amount = line.strip().split(",")
    print(shop)
