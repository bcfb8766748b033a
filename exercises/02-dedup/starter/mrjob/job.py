"""Reads lines such as `2024-03-01 u7`, and should write each of them once."""

from collections.abc import Iterator

from mrjob.job import MRJob
from mrjob.protocol import TextValueProtocol


class Dedup(MRJob):
    OUTPUT_PROTOCOL = TextValueProtocol  # This writes the value alone, as text.

    def mapper(self, _: None, line: str) -> Iterator[tuple[str, str]]:
        day, user = line.split()
        # TODO: Choose the key. One call of the reducer gets all the values of one key.
        yield day, user

    def reducer(self, key: str, values: Iterator[str]) -> Iterator[tuple[None, str]]:
        # TODO: This writes every value, and so keeps the repeats.
        for value in values:
            yield None, f"{key} {value}"


if __name__ == "__main__":
    Dedup.run()
