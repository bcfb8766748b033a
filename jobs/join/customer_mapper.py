#!/usr/bin/env python3
"""Step 2, map: put the customer's id and the tag `customer` before each customer."""

from tables import describe_tables


def main() -> None:
    _, customers = describe_tables()
    for customer_id, fields in customers.read():
        # The row follows the tag with its id first, so that the reducer need not know which column that was.
        del fields[customers.key_column]
        print(customer_id, "customer", customer_id, *fields, sep="\t")


if __name__ == "__main__":
    main()
