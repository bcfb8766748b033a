"""Step 1, map: reads lines such as `home,a,4`, and writes each road under the place that it leaves."""

import sys

for line in sys.stdin:
    start, end, length = line.rstrip("\n").split(",")
    print(start, f"{end}:{length}", sep="\t")
