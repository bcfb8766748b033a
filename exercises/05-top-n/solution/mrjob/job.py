"""Finds the five most played songs. Each reducer picks its best five, and then one picks the best of those."""

import heapq
from collections.abc import Iterable, Iterator

from mrjob.job import MRJob
from mrjob.protocol import TextProtocol
from mrjob.step import MRStep

TOP = 5
Entry = tuple[str, int]  # These are a song and its plays.


def best(entries: Iterable[Entry]) -> list[Entry]:
    return heapq.nsmallest(TOP, entries, key=lambda entry: (-entry[1], entry[0]))


class TopSongs(MRJob):
    OUTPUT_PROTOCOL = TextProtocol

    def steps(self) -> list[MRStep]:
        return [
            MRStep(
                mapper=self.read_plays,
                reducer_init=self.start_shortlist,
                reducer=self.update_shortlist,
                reducer_final=self.send_shortlist,
            ),
            MRStep(reducer=self.pick_winners, jobconf={"mapreduce.job.reduces": 1}),
        ]

    def read_plays(self, _: None, line: str) -> Iterator[Entry]:
        song, plays = line.split(",")
        yield song, int(plays)

    def start_shortlist(self) -> None:
        self.shortlist: list[Entry] = []

    def update_shortlist(self, song: str, plays: Iterator[int]) -> None:
        self.shortlist = best([*self.shortlist, (song, sum(plays))])

    def send_shortlist(self) -> Iterator[tuple[None, Entry]]:
        for entry in self.shortlist:
            yield None, entry  # With one key, all the shortlists reach one call of pick_winners.

    def pick_winners(self, _: None, entries: Iterator[Entry]) -> Iterator[tuple[str, str]]:
        for song, total in best(entries):
            yield song, str(total)


if __name__ == "__main__":
    TopSongs.run()
