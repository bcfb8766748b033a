"""Reads lines of customers.csv and of orders.csv, and should write each order with its customer's name."""

from collections.abc import Iterator

from mrjob.compat import jobconf_from_env
from mrjob.job import MRJob
from mrjob.protocol import TextProtocol


class Join(MRJob):
    OUTPUT_PROTOCOL = TextProtocol  # This writes key<TAB>value, and both must be text.

    def mapper_init(self) -> None:
        # A mapper reads a piece of one file, and Hadoop says which.
        self.reads_customers = jobconf_from_env("mapreduce.map.input.file").endswith("customers.csv")

    def mapper(self, _: None, line: str) -> Iterator[tuple[str, list[str]]]:
        if self.reads_customers:
            customer, name = line.split(",")
            yield customer, ["customer", name]
        # TODO: Yield each order so that it meets its customer.

    def reducer(self, _: str, rows: Iterator[list[str]]) -> Iterator[tuple[str, str]]:
        for tag, *fields in rows:
            # TODO: This shows what arrives. Yield the joined rows in its place.
            yield tag, "\t".join(fields)


if __name__ == "__main__":
    Join.run()
