#!/usr/bin/env python3
"""Step 2, map: divide a page's rank among its links. Pass on the page too, since the next round needs its links."""

import sys


def main() -> None:
    for line in sys.stdin:
        page, rank, *links = line.rstrip("\n").split("\t")
        print(page, "page", rank, *links, sep="\t")
        for link in links:
            print(f"{link}\tshare\t{float(rank) / len(links)}")


if __name__ == "__main__":
    main()
