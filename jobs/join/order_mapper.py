#!/usr/bin/env python3
"""Step 1, map: put the customer's id and the tag `order` before each order."""

from tables import describe_tables


def main() -> None:
    orders, _ = describe_tables()
    for customer_id, fields in orders.read():
        print(customer_id, "order", *fields, sep="\t")


if __name__ == "__main__":
    main()
