"""Writes each line twice, so that a person's reducer learns of both that person's children and parents."""

import sys

for line in sys.stdin:
    child, parent = line.rstrip("\n").split(",")
    print(child, "parent", parent, sep="\t")
    print(parent, "child", child, sep="\t")
