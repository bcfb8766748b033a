#!/usr/bin/env python3
"""Map: write `month<TAB>temperature<TAB>date`. All three are the key, so the shuffle sorts by all three."""

from input_lines import read_rows
from readings import parse_reading


def main() -> None:
    for day, temperature in read_rows(parse_reading):
        print(f"{day.year:04}-{day.month:02}\t{temperature}\t{day}")


if __name__ == "__main__":
    main()
