"""Writes the rows of both tables under the customer's id, each with a tag that names its table."""

import os
import sys

reads_customers = os.environ["mapreduce_map_input_file"].endswith("customers.csv")  # noqa: SIM112

for line in sys.stdin:
    fields = line.rstrip("\n").split(",")
    if reads_customers:
        customer, name = fields
        print(customer, "customer", name, sep="\t")
    else:
        order, customer, amount = fields
        print(customer, "order", order, amount, sep="\t")
