"""Step 1, map: counts the documents of this split."""

import sys

print("documents", sum(1 for _ in sys.stdin), sep="\t")
