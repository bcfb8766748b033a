"""Reads lines such as `oslo,12`, and should write each key's mean."""

from collections.abc import Iterator

from mrjob.job import MRJob
from mrjob.protocol import TextProtocol


class Mean(MRJob):
    OUTPUT_PROTOCOL = TextProtocol  # This writes key<TAB>value, and both must be text.

    def mapper(self, _: None, line: str) -> Iterator[tuple[str, int]]:
        key, number = line.split(",")
        yield key, int(number)

    def reducer(self, key: str, numbers: Iterator[int]) -> Iterator[tuple[str, str]]:
        # TODO: Yield the mean, with two decimals, in place of the total. The numbers can be read only once.
        yield key, str(sum(numbers))


if __name__ == "__main__":
    Mean.run()
