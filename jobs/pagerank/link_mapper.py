#!/usr/bin/env python3
"""Step 1, map: write `page<TAB>link` for each link, and an empty value for each page, so that none is left out."""

from link_lists import read_link_lists


def main() -> None:
    for page, links in read_link_lists():
        print(f"{page}\t")
        for link in links:
            print(f"{page}\t{link}")
            print(f"{link}\t")  # This page may have no line of its own.


if __name__ == "__main__":
    main()
