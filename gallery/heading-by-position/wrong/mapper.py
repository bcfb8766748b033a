import sys

sys.stdin.readline()  # the heading
for line in sys.stdin:
    date, shop, product, amount = line.strip().split(",")
    print(product, amount, sep="\t")
