#!/usr/bin/env python3
"""Map: write each number so that its order as text is its order as a number. The shuffle does the sorting."""

from input_lines import read_rows
from numbered_lines import parse_numbered
from offset import encode


def to_key(line: str) -> str:
    number, text = parse_numbered(line)
    return f"{encode(number)}\t{text}"


def main() -> None:
    for key in read_rows(to_key):
        print(key)


if __name__ == "__main__":
    main()
