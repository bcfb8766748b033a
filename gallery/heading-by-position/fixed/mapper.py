import sys

for line in sys.stdin:
    date, shop, product, amount = line.strip().split(",")
    if date != "date":  # the heading
        print(product, amount, sep="\t")
