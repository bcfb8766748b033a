"""Writes the numbers from the smallest up, each after its rank."""

from collections.abc import Iterator

from mrjob.job import MRJob
from mrjob.protocol import TextProtocol
from mrjob.step import MRStep

LIMIT = 1_000_000_000


class Rank(MRJob):
    OUTPUT_PROTOCOL = TextProtocol

    def steps(self) -> list[MRStep]:
        # Only a reducer that sees all the numbers can count the smaller ones.
        jobconf = {"mapreduce.job.reduces": 1}
        return [MRStep(mapper=self.make_key, reducer_init=self.start_count, reducer=self.give_rank, jobconf=jobconf)]

    def make_key(self, _: None, line: str) -> Iterator[tuple[str, int]]:
        # Keys are sorted as text. That is the order of the numbers if none is negative and all are equally long.
        yield f"{int(line) + LIMIT:010}", int(line)

    def start_count(self) -> None:
        self.written = 0

    def give_rank(self, _: str, numbers: Iterator[int]) -> Iterator[tuple[str, str]]:
        rank = self.written + 1
        for number in numbers:
            yield str(rank), str(number)
            self.written += 1


if __name__ == "__main__":
    Rank.run()
