#!/usr/bin/env python3
"""Step 1, map: write `user<TAB>item`, so that the shuffle gathers each user's basket."""

from holdings import read_holdings


def main() -> None:
    for user, item in read_holdings():
        print(f"{user}\t{item}")


if __name__ == "__main__":
    main()
