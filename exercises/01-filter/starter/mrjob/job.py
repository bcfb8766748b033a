"""Reads lines such as `09:15:02,/pay,503,120`, and should write the server errors."""

from collections.abc import Iterator

from mrjob.job import MRJob
from mrjob.protocol import TextProtocol


class Filter(MRJob):
    OUTPUT_PROTOCOL = TextProtocol  # This writes key<TAB>value, and both must be text. The default is JSON.

    def mapper(self, _: None, line: str) -> Iterator[tuple[str, str]]:
        time, page, status, _size = line.split(",")
        # TODO: Yield the row only if the status is a server error.
        yield time, f"{page}\t{status}"


if __name__ == "__main__":
    Filter.run()
