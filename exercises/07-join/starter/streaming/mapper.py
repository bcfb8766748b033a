"""Reads lines of customers.csv or of orders.csv, and writes a key, a tab and a value for each."""

import os
import sys

# A mapper reads a piece of one file, and Hadoop says which.
reads_customers = os.environ["mapreduce_map_input_file"].endswith("customers.csv")  # noqa: SIM112

for line in sys.stdin:
    fields = line.rstrip("\n").split(",")
    if reads_customers:
        customer, name = fields
        print(customer, "customer", name, sep="\t")
    else:
        order, customer, amount = fields
        # TODO: Write the order so that it meets its customer.
