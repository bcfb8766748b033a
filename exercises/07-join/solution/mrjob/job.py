"""Writes each order with its customer's name, by a reduce-side join."""

from collections.abc import Iterator

from mrjob.compat import jobconf_from_env
from mrjob.job import MRJob
from mrjob.protocol import TextProtocol


class Join(MRJob):
    OUTPUT_PROTOCOL = TextProtocol
    SORT_VALUES = True  # "customer" sorts before "order", so the name arrives first, and no order need be kept.

    def mapper_init(self) -> None:
        self.reads_customers = jobconf_from_env("mapreduce.map.input.file").endswith("customers.csv")

    def mapper(self, _: None, line: str) -> Iterator[tuple[str, list[str]]]:
        if self.reads_customers:
            customer, name = line.split(",")
            yield customer, ["customer", name]
        else:
            order, customer, amount = line.split(",")
            yield customer, ["order", order, amount]

    def reducer(self, _: str, rows: Iterator[list[str]]) -> Iterator[tuple[str, str]]:
        name = None
        for tag, *fields in rows:
            if tag == "customer":
                name = fields[0]
            elif name is not None:
                order, amount = fields
                yield order, f"{name}\t{amount}"


if __name__ == "__main__":
    Join.run()
