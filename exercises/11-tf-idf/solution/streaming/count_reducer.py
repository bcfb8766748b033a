"""Step 1, reduce: adds up the splits' counts."""

import sys

print(sum(int(line.split("\t")[1]) for line in sys.stdin))
