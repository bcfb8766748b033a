"""Draws a fair sample of the different points. Each point gets a ticket, and the lowest tickets win."""

import sys
from hashlib import blake2b
from itertools import groupby

from options import read_options
from points import Point

SAMPLE_SIZE = 1000


def ticket(point: Point) -> str:
    # The ticket depends on the point alone, so the sample is the same wherever the splits fall.
    return blake2b(repr(point).encode(), digest_size=12).hexdigest()


def read_winners() -> list[str]:
    """Returns the first different lines of standard input, which the shuffle has sorted by ticket."""
    size = max(SAMPLE_SIZE, read_options().k)
    # Hadoop fails a task that stops reading, so this goes through all the lines.
    return [line for place, (line, _repeats) in enumerate(groupby(sys.stdin)) if place < size]
