"""Reads lines such as `Ann,Mei`, which says that Mei is a parent of Ann."""

import sys

for line in sys.stdin:
    child, parent = line.rstrip("\n").split(",")
    # TODO: This tells the child's reducer about the parent. What else must a reducer know?
    print(child, "parent", parent, sep="\t")
