#!/usr/bin/env python3
"""Step 2, reduce: two people who are not friends are each other's candidates. Name their common friends."""

import sys
from itertools import groupby


def quoted(name: str) -> str:
    """Quotes a name as CSV does, so that the comma in "Lee, Ann" does not look like the end of the name."""
    return '"' + name.replace('"', '""') + '"' if "," in name else name


def main() -> None:
    rows = (line.rstrip("\n").split("\t") for line in sys.stdin)
    for (one, other), group in groupby(rows, key=lambda row: row[:2]):
        links = [row[2:] for row in group]
        if ["direct"] in links:
            continue
        common = ",".join(quoted(name) for _via, name in sorted(links))
        print(f"{one}\t{other}\t{len(links)}\t{common}")
        print(f"{other}\t{one}\t{len(links)}\t{common}")


if __name__ == "__main__":
    main()
