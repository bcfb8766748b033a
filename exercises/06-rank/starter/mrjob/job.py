"""Reads lines that each hold a whole number, and should write each number after its rank."""

from collections.abc import Iterator

from mrjob.job import MRJob
from mrjob.protocol import TextProtocol
from mrjob.step import MRStep


class Rank(MRJob):
    OUTPUT_PROTOCOL = TextProtocol  # This writes key<TAB>value, and both must be text.

    def steps(self) -> list[MRStep]:
        # A step also takes reducer_init, and a jobconf such as {"mapreduce.job.reduces": 1}.
        return [MRStep(mapper=self.make_key, reducer=self.give_rank)]

    def make_key(self, _: None, line: str) -> Iterator[tuple[str, int]]:
        # TODO: Hadoop sorts mrjob's keys as text, even those that are numbers. Choose a key that sorts well.
        yield line, int(line)

    def give_rank(self, _: str, numbers: Iterator[int]) -> Iterator[tuple[str, str]]:
        # TODO: Work out the rank.
        rank = 1
        for number in numbers:
            yield str(rank), str(number)


if __name__ == "__main__":
    Rank.run()
