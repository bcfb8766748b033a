#!/usr/bin/env python3
"""Step 3, reduce: remember an id's customer rows, and then write each of its orders with each of them."""

import sys
from collections import Counter
from itertools import groupby


def main() -> None:
    rows = (line.rstrip("\n").split("\t") for line in sys.stdin)
    unmatched: Counter[str] = Counter()
    for _, group in groupby(rows, key=lambda row: row[0]):
        customers = []
        orders = 0
        # "customer" sorts before "order", so the orders, of which there may be millions, need not be kept.
        for _, tag, *fields in group:
            if tag == "customer":
                customers.append(fields[1:])  # The order already holds the id.
            else:
                orders += 1
                for customer in customers:
                    print(*fields, *customer, sep="\t")
        if not customers:
            unmatched["Orders with no customer"] += orders
        if not orders:
            unmatched["Customers with no order"] += len(customers)
    for name, count in unmatched.items():
        print(f"reporter:counter:Join,{name},{count}", file=sys.stderr)


if __name__ == "__main__":
    main()
