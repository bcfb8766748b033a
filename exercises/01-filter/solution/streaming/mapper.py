"""Writes the time, the page and the status of each server error."""

import sys

for line in sys.stdin:
    time, page, status, _ = line.split(",")
    if 500 <= int(status) <= 599:
        print(time, page, status, sep="\t")
