"""Writes each key's mean. Only the reducer divides, because a mean of means is not the mean."""

from collections.abc import Iterator

from mrjob.job import MRJob
from mrjob.protocol import TextProtocol

Part = tuple[int, int]  # These are a sum and a count.


def add_up(parts: Iterator[Part]) -> Part:
    total = count = 0
    for part in parts:
        total += part[0]
        count += part[1]
    return total, count


class Mean(MRJob):
    OUTPUT_PROTOCOL = TextProtocol

    def mapper(self, _: None, line: str) -> Iterator[tuple[str, Part]]:
        key, number = line.split(",")
        yield key, (int(number), 1)

    def combiner(self, key: str, parts: Iterator[Part]) -> Iterator[tuple[str, Part]]:
        yield key, add_up(parts)

    def reducer(self, key: str, parts: Iterator[Part]) -> Iterator[tuple[str, str]]:
        total, count = add_up(parts)
        yield key, f"{total / count:.2f}"


if __name__ == "__main__":
    Mean.run()
