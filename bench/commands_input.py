"""Generates input of any size for each lesson, for `commands.py`."""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from string import ascii_lowercase

from recommend import ratings

SMALL_LINES = 100

Lines = Callable[[random.Random, int], Iterator[str]]


def prose(chance: random.Random, count: int) -> Iterator[str]:
    """The words follow Zipf's law, as those of a real text do."""
    words = ["".join(chance.choices(ascii_lowercase, k=chance.randint(2, 10))) for _ in range(50 + count // 4)]
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    return (" ".join(chance.choices(words, cum_weights=weights, k=chance.randint(3, 14))) for _ in range(count))


def numbered(chance: random.Random, count: int) -> Iterator[str]:
    return (f"{chance.randrange(10_000)}\tline {number}" for number in range(count))


def _date(chance: random.Random) -> str:
    return f"{chance.randint(1950, 2020)}-{chance.randint(1, 12):02}-{chance.randint(1, 28):02}"


def readings(chance: random.Random, count: int) -> Iterator[str]:
    return (f"{_date(chance)},{chance.randrange(24):02}:00:00,{chance.randint(-20, 40)}c" for _ in range(count))


def payments(chance: random.Random, count: int) -> Iterator[str]:
    yield "account,date,amount"
    yield from (f"a{chance.randrange(count // 20)},{_date(chance)},{chance.randint(-500, 500)}" for _ in range(count))


def orders(chance: random.Random, count: int) -> Iterator[str]:
    yield "order,customer,item,amount"
    for number in range(count):
        yield f"{number},c{chance.randrange(count // 10)},item{chance.randrange(500)},{chance.randint(1, 99)}"


def customers(chance: random.Random, count: int) -> Iterator[str]:
    yield "customer,name,city"
    yield from (f"c{number},Name {number},City {chance.randrange(200)}" for number in range(count // 10))


def neighbours(chance: random.Random, count: int) -> Iterator[str]:
    """Each line has a person and their friends, or a page and its links."""
    for node in range(count):
        others = set(chance.sample(range(count), chance.randint(2, 10))) - {node}
        yield ",".join(f"n{number}" for number in [node, *others])


def points(chance: random.Random, count: int) -> Iterator[str]:
    for _ in range(count):
        x, y = chance.choice([(0, 0), (20, 5), (8, 30)])
        yield f"{chance.gauss(x, 2):.3f},{chance.gauss(y, 2):.3f}"


def holdings(chance: random.Random, count: int) -> Iterator[str]:
    # A user rates about a hundred items.
    lines = ratings(users=max(3, count // 100), items=max(40, count // 20), seed=chance.randrange(2**32))
    return (line.decode().rstrip() for line in lines)


@dataclass(frozen=True)
class Lesson:
    # The only input of a job has the empty name.
    inputs: dict[str, Lines]
    # A job that does much for each line gets fewer, so that no lesson takes much longer than the others.
    large_lines: int
    arguments: tuple[str, ...] = ()

    def write(self, folder: Path, lines: int, seed: int) -> list[str]:
        """Returns the input's words for `mrlab run`."""
        folder.mkdir(parents=True)
        words = []
        for name, generate in self.inputs.items():
            path = folder / f"{name or 'input'}.txt"
            with path.open("w", encoding="utf-8") as file:
                file.writelines(f"{line}\n" for line in generate(random.Random(seed), lines))
            words.append(f"{name}={path}" if name else str(path))
        return words


LESSONS = {
    "wordcount": Lesson({"": prose}, 200_000),
    "wordcount-java": Lesson({"": prose}, 200_000),
    "mrjob-wordcount": Lesson({"": prose}, 20_000),
    "mrjob-topn": Lesson({"": prose}, 20_000),
    "sort-offset": Lesson({"": numbered}, 100_000),
    "sort-numeric": Lesson({"": numbered}, 100_000),
    "sort-buckets": Lesson({"": numbered}, 100_000),
    "weather": Lesson({"": readings}, 100_000),
    "balances-java": Lesson({"": payments}, 200_000),
    "friends": Lesson({"": neighbours}, 5_000),
    "friends-report": Lesson({"": neighbours}, 5_000),
    "recommend": Lesson({"": holdings}, 20_000),
    "join": Lesson({"orders": orders, "customers": customers}, 100_000),
    "kmeans": Lesson({"": points}, 20_000),
    # The default tolerance takes about twenty rounds, each of which is a job on a cluster.
    "pagerank": Lesson({"": neighbours}, 5_000, ("--tolerance", "0.01")),
}
