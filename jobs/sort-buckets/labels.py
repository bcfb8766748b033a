"""Finds labels that send lines to chosen reducers.

KeyFieldBasedPartitioner sends a line to reducer hash(label) % reducers, so the label "0" need not reach part 0.
"""

from itertools import islice, product

# The hash multiplies by 31, so labels written in base 31 with these digits have consecutive hashes.
CHARACTERS = "0123456789:;<=>?@ABCDEFGHIJKLMN"


def partitioner_hash(label: str) -> int:
    value = 0
    for byte in label.encode():
        value = value * 31 + byte
    return value


def labels_for(reducers: int) -> list[str]:
    """Returns one label for each reducer, in the order of their part files."""
    labels = map("".join, islice(product(CHARACTERS, repeat=4), reducers))
    return sorted(labels, key=lambda label: partitioner_hash(label) % reducers)
