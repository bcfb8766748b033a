"""Tags each line with the table that it comes from."""

import os
import sys

from_prices = os.environ["mapreduce_map_input_file"].endswith("prices.csv")  # noqa: SIM112
for line in sys.stdin:
    fields = line.strip().split(",")
    if from_prices:
        print(fields[0], "price", fields[1], sep="\t")
    else:
        print(fields[2], "sale", fields[0], sep="\t")
