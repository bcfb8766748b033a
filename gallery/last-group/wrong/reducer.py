import sys

current, total = None, 0
for line in sys.stdin:
    product, amount = line.split("\t")
    if product != current:
        if current is not None:
            print(current + "\t" + str(total))
        current, total = product, 0
    total += int(amount)
