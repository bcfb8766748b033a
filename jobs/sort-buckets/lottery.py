"""Draws a fair sample without knowing the input's size: every line gets a ticket, and the lowest tickets win."""

from collections.abc import Iterable, Iterator
from hashlib import blake2b

SAMPLE_SIZE = 10_000


def with_tickets(rows: Iterable[tuple[int, str]]) -> Iterator[tuple[str, int, str]]:
    for position, (number, text) in enumerate(rows):
        # A hash is as good as a random number here, and a task that runs again draws the same tickets.
        ticket = blake2b(f"{position} {number} {text}".encode(), digest_size=6).hexdigest()
        yield ticket, number, text
