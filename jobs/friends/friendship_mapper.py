#!/usr/bin/env python3
"""Step 1, map: write each friendship from both sides, since the input may list only one."""

from friend_lists import parse_friend_list
from input_lines import read_rows


def main() -> None:
    for person, friends in read_rows(parse_friend_list):
        for friend in friends:
            print(f"{person}\t{friend}")
            print(f"{friend}\t{person}")


if __name__ == "__main__":
    main()
