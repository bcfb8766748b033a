#!/usr/bin/env python3
"""Step 1, map: write this split's lowest tickets, as `ticket<TAB>number<TAB>text`."""

import heapq

from input_lines import read_rows
from lottery import SAMPLE_SIZE, with_tickets
from numbered_lines import parse_numbered


def main() -> None:
    rows = read_rows(parse_numbered, report_skips=False)  # Step 2 reads the same lines, and reports them.
    for ticket, number, text in heapq.nsmallest(SAMPLE_SIZE, with_tickets(rows)):
        print(f"{ticket}\t{number}\t{text}")


if __name__ == "__main__":
    main()
