import sys

current, least = None, 0
for line in sys.stdin:
    product, amount = line.split("\t")
    if current is not None and product != current:
        print(current, least, sep="\t")
        least = int(amount)
    current, least = product, min(least, int(amount))
if current is not None:
    print(current, least, sep="\t")
