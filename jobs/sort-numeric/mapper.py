#!/usr/bin/env python3
"""Map: write `number<TAB>text`. The comparator in job.toml does the sorting."""

from input_lines import read_rows
from numbered_lines import parse_numbered


def main() -> None:
    # The comparator would put 007 before 3 and +5 before 0, so each number is written in its plain form.
    for number, text in read_rows(parse_numbered):
        print(f"{number}\t{text}")


if __name__ == "__main__":
    main()
