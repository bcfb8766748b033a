#!/usr/bin/env python3
"""Step 1, map: write each friendship from both sides, since the input may list only one."""

from friend_lists import read_friend_lists


def main() -> None:
    for person, friends in read_friend_lists():
        for friend in friends:
            print(f"{person}\t{friend}")
            print(f"{friend}\t{person}")


if __name__ == "__main__":
    main()
