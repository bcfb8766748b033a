"""Reads lines such as `apples,3`, and writes each product's total."""

from collections.abc import Iterator

from mrjob.job import MRJob
from mrjob.protocol import TextProtocol


class Totals(MRJob):
    OUTPUT_PROTOCOL = TextProtocol  # This writes key<TAB>value. The default is JSON.

    def mapper(self, _: None, line: str) -> Iterator[tuple[str, int]]:
        if line.strip():
            product, amount = line.split(",")
            yield product.strip(), int(amount)

    def reducer(self, product: str, amounts: Iterator[int]) -> Iterator[tuple[str, str]]:
        yield product, str(sum(amounts))


if __name__ == "__main__":
    Totals.run()
