"""Writes each of a person's children with each of that person's parents."""

from collections.abc import Iterator
from itertools import product

from mrjob.job import MRJob
from mrjob.protocol import TextProtocol

Relative = tuple[str, str]  # These are a relation and a name.


class Grandparents(MRJob):
    OUTPUT_PROTOCOL = TextProtocol

    def mapper(self, _: None, line: str) -> Iterator[tuple[str, Relative]]:
        child, parent = line.split(",")
        yield child, ("parent", parent)
        yield parent, ("child", child)

    def reducer(self, _: str, values: Iterator[Relative]) -> Iterator[tuple[str, str]]:
        relatives: dict[str, list[str]] = {"child": [], "parent": []}
        # The two kinds come in any order, so nothing can be written before the last value.
        for relation, relative in values:
            relatives[relation].append(relative)
        yield from product(relatives["child"], relatives["parent"])


if __name__ == "__main__":
    Grandparents.run()
