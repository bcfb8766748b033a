#!/usr/bin/env python3
"""Step 2, map: cut the sample into one range for each reducer, and label each line with its range."""

import bisect
import heapq
import os

from input_lines import read_rows
from labels import labels_for
from lottery import SAMPLE_SIZE, with_tickets
from numbered_lines import parse_numbered


def read_boundaries(buckets: int) -> list[tuple[int, str, str]]:
    with open("sample.txt", encoding="utf-8") as file:  # Every task gets step 1's result as this file.
        winners = [line.rstrip("\n").split("\t", 2) for line in heapq.nsmallest(SAMPLE_SIZE, file)]
    sample = sorted((int(number), text, ticket) for ticket, number, text in winners)
    return [sample[len(sample) * bucket // buckets] for bucket in range(1, buckets) if sample]


def main() -> None:
    buckets = max(1, int(os.environ.get("mapreduce_job_reduces", "1")))  # noqa: SIM112
    boundaries = read_boundaries(buckets)
    labels = labels_for(buckets)
    for ticket, number, text in with_tickets(read_rows(parse_numbered)):
        # The ticket spreads equal lines over neighbouring buckets, so that they do not overload one reducer.
        bucket = bisect.bisect_right(boundaries, (number, text, ticket))
        print(f"{labels[bucket]}\t{number}\t{text}")


if __name__ == "__main__":
    main()
