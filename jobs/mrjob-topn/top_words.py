#!/usr/bin/env python3
"""Finds the most frequent words in two steps. Each reducer picks its best, and then one picks the best of those."""

import heapq
from collections.abc import Iterator

from mrjob.job import MRJob
from mrjob.protocol import TextProtocol
from mrjob.step import MRStep


class TopWords(MRJob):
    OUTPUT_PROTOCOL = TextProtocol

    def configure_args(self) -> None:
        super().configure_args()
        self.add_passthru_arg("--top", type=int, default=5, help="how many words to give (default: 5)")

    def steps(self) -> list[MRStep]:
        if self.options.top < 1:
            self.arg_parser.error("--top must be 1 or more")
        return [
            MRStep(
                mapper=self.split_words,
                combiner=self.add_up,
                reducer_init=self.start_shortlist,
                reducer=self.update_shortlist,
                reducer_final=self.send_shortlist,
            ),
            MRStep(reducer=self.pick_winners, jobconf={"mapreduce.job.reduces": 1}),
        ]

    def split_words(self, _: None, line: str) -> Iterator[tuple[str, int]]:
        for token in line.split():
            if word := token.strip(",.?!"):
                yield word, 1

    def add_up(self, word: str, counts: Iterator[int]) -> Iterator[tuple[str, int]]:
        yield word, sum(counts)

    def start_shortlist(self) -> None:
        self.shortlist: list[tuple[int, str]] = []

    def update_shortlist(self, word: str, counts: Iterator[int]) -> None:
        heapq.heappush(self.shortlist, (sum(counts), word))
        if len(self.shortlist) > self.options.top:
            heapq.heappop(self.shortlist)  # The rarest word so far cannot win.

    def send_shortlist(self) -> Iterator[tuple[None, tuple[int, str]]]:
        for entry in self.shortlist:
            yield None, entry  # With one key, all the shortlists reach the same reducer.

    def pick_winners(self, _: None, entries: Iterator[tuple[int, str]]) -> Iterator[tuple[str, str]]:
        for count, word in heapq.nlargest(self.options.top, entries):
            yield word, str(count)


if __name__ == "__main__":
    TopWords.run()
