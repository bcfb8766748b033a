"""Reads lines such as `09:15:02,/pay,503,120`, and should write the server errors."""

import sys

for line in sys.stdin:
    time, page, status, size = line.rstrip("\n").split(",")
    # TODO: Write the row only if the status is a server error.
    # Standard output is the data. To debug, use print(..., file=sys.stderr).
    print(time, page, status, sep="\t")
