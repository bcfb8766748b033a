"""Writes the time, the page and the status of each server error. With no reducer, mrjob runs no shuffle."""

from collections.abc import Iterator

from mrjob.job import MRJob
from mrjob.protocol import TextProtocol


class Filter(MRJob):
    OUTPUT_PROTOCOL = TextProtocol

    def mapper(self, _: None, line: str) -> Iterator[tuple[str, str]]:
        time, page, status, _size = line.split(",")
        if 500 <= int(status) <= 599:
            yield time, f"{page}\t{status}"


if __name__ == "__main__":
    Filter.run()
