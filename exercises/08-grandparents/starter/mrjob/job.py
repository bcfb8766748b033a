"""Reads lines such as `Ann,Mei`, which says that Mei is a parent of Ann, and should write the grandparents."""

from collections.abc import Iterator

from mrjob.job import MRJob
from mrjob.protocol import TextProtocol

Relative = tuple[str, str]  # These are a relation and a name.


class Grandparents(MRJob):
    OUTPUT_PROTOCOL = TextProtocol  # This writes key<TAB>value, and both must be text.

    def mapper(self, _: None, line: str) -> Iterator[tuple[str, Relative]]:
        child, parent = line.split(",")
        # TODO: This tells the child's reducer about the parent. What else must a reducer know?
        yield child, ("parent", parent)

    def reducer(self, person: str, values: Iterator[Relative]) -> Iterator[tuple[str, str]]:
        for _relation, relative in values:
            # TODO: This yields parents. Yield grandparents in their place.
            yield person, relative


if __name__ == "__main__":
    Grandparents.run()
