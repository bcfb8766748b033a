"""Reads lines such as `blue moon,12`, and should write the five most played songs."""

from collections.abc import Iterator

from mrjob.job import MRJob
from mrjob.protocol import TextProtocol
from mrjob.step import MRStep


class TopSongs(MRJob):
    OUTPUT_PROTOCOL = TextProtocol  # This writes key<TAB>value, and both must be text.

    def steps(self) -> list[MRStep]:
        # A step also takes reducer_init, reducer_final, and a jobconf such as {"mapreduce.job.reduces": 1}.
        return [MRStep(mapper=self.read_plays, reducer=self.add_up)]

    def read_plays(self, _: None, line: str) -> Iterator[tuple[str, int]]:
        song, plays = line.split(",")
        yield song, int(plays)

    def add_up(self, song: str, plays: Iterator[int]) -> Iterator[tuple[str, str]]:
        # TODO: This writes every song. Only the best five are wanted.
        yield song, str(sum(plays))


if __name__ == "__main__":
    TopSongs.run()
