"""Reads lines such as `green tea,2,350`, and should write each product's units and revenue."""

from collections.abc import Iterator

from mrjob.job import MRJob
from mrjob.protocol import TextProtocol

Sale = tuple[int, int]  # These are the units and the revenue.


class Sums(MRJob):
    OUTPUT_PROTOCOL = TextProtocol  # This writes key<TAB>value, and both must be text.

    def mapper(self, _: None, line: str) -> Iterator[tuple[str, Sale]]:
        product, _quantity, _price = line.split(",")
        # TODO: Skip the heading, and yield the sale's units and revenue.
        yield product, (0, 0)

    def reducer(self, product: str, sales: Iterator[Sale]) -> Iterator[tuple[str, str]]:
        units = revenue = 0
        # TODO: Add up the sales. They can be read only once.
        yield product, f"{units}\t{revenue}"


if __name__ == "__main__":
    Sums.run()
