"""Makes a log of plays, with ties among the winners and at the fifth place."""

from itertools import pairwise
from random import Random

COLOURS = ["amber", "blue", "golden", "grey", "red", "silver", "white"]
THINGS = ["bridge", "city", "moon", "night", "rain", "river", "road"]
TITLES = [f"{colour} {thing}" for colour in COLOURS for thing in THINGS]


def generate(random: Random, size: int) -> dict[str, list[str]]:
    def in_pieces(total: int, count: int) -> list[int]:
        cuts = sorted(random.randint(0, total) for _ in range(count - 1))
        return [end - start for start, end in pairwise([0, *cuts, total])]

    fifth = random.randint(100, 199)
    second = random.randint(600, 999)
    # The best total has more digits than the others, so it comes last if they are sorted as text.
    totals = [random.randint(1000, 1999), second, second, random.randint(200, 599), fifth, fifth, fifth]
    totals += [random.randint(20, 99) for _ in range(20)]
    # Each of these loses, but has all its plays on one line, and so looks like a winner in its own split.
    hits = [fifth - random.randint(1, 9) for _ in range(min(size // 14, 20))]
    totals = totals[: max(2, size * 2 // 3 - len(hits))]

    line_counts = [1] * len(totals)
    for extra in range(size - len(totals) - len(hits)):
        line_counts[extra % len(totals)] += 1
    plays = [in_pieces(total, count) for total, count in zip(totals, line_counts, strict=True)]
    plays += [[hit] for hit in hits]
    songs = zip(random.sample(TITLES, len(plays)), plays, strict=True)
    lines = [f"{title},{piece}" for title, pieces in songs for piece in pieces]
    random.shuffle(lines)
    return {"plays.csv": lines}


def large_key(random: Random) -> dict[str, list[str]]:
    """A top five treats all songs as one group, so it is their number that must not cost memory."""
    numbers = random.sample(range(100_000, 1_000_000), 10_000)
    return {"plays.csv": [f"song {number},{random.randint(1, 1_000_000)}" for number in numbers]}
