"""Writes one stripe for each item, in the mapper's form."""

import json
import sys

from stripes import added_stripes

for item, counts in added_stripes(sys.stdin):
    print(item, json.dumps(counts), sep="\t")
