"""Writes each line once. The whole line is the key, so the shuffle brings equal lines together."""

from collections.abc import Iterator

from mrjob.job import MRJob
from mrjob.protocol import TextValueProtocol


class Dedup(MRJob):
    OUTPUT_PROTOCOL = TextValueProtocol

    def mapper(self, _: None, line: str) -> Iterator[tuple[str, None]]:
        yield line, None

    def reducer(self, visit: str, _: Iterator[None]) -> Iterator[tuple[None, str]]:
        yield None, visit


if __name__ == "__main__":
    Dedup.run()
