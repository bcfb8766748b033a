"""Adds up each product's units and revenue."""

from collections.abc import Iterator

from mrjob.job import MRJob
from mrjob.protocol import TextProtocol

HEADING = "product,quantity,price"
Sale = tuple[int, int]  # These are the units and the revenue.


def add_up(sales: Iterator[Sale]) -> Sale:
    units = revenue = 0
    for sale in sales:
        units += sale[0]
        revenue += sale[1]
    return units, revenue


class Sums(MRJob):
    OUTPUT_PROTOCOL = TextProtocol

    def mapper(self, _: None, line: str) -> Iterator[tuple[str, Sale]]:
        # Only the first split starts with the heading, so its position cannot tell it from a sale.
        if line != HEADING:
            product, quantity, price = line.split(",")
            yield product, (int(quantity), int(quantity) * int(price))

    def combiner(self, product: str, sales: Iterator[Sale]) -> Iterator[tuple[str, Sale]]:
        yield product, add_up(sales)

    def reducer(self, product: str, sales: Iterator[Sale]) -> Iterator[tuple[str, str]]:
        units, revenue = add_up(sales)
        yield product, f"{units}\t{revenue}"


if __name__ == "__main__":
    Sums.run()
