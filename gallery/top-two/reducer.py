import sys
from collections import Counter

totals = Counter()
for line in sys.stdin:
    product, amount = line.split("\t")
    totals[product] += int(amount)
for product, total in totals.most_common(2):
    print(product, total, sep="\t")
