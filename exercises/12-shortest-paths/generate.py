"""Makes a map of one-way roads. It chooses the shortest paths first, and then adds roads that do not shorten them."""

from itertools import pairwise
from random import Random
from string import ascii_lowercase

# The statement promises that no shortest path has more roads than this. One has as many, so fewer rounds fail.
DEPTH = 8


def generate(random: Random, size: int) -> dict[str, list[str]]:
    names = list(ascii_lowercase) if size < 30 else [a + b for a in ascii_lowercase for b in ascii_lowercase]
    depth = min(DEPTH, 2 + size // 3)
    island, shore, dead_end, *others = random.sample(names, min(3 + depth + size // 5, len(names)))
    path = ["home", *others[:depth]]
    distances, depths = {"home": 0}, {"home": 0}
    roads: list[tuple[str, str, int]] = []

    def add_place(place: str, before: str) -> None:
        roads.append((before, place, random.randint(2, 9)))
        distances[place], depths[place] = distances[before] + roads[-1][2], depths[before] + 1

    def add_detour(start: str, end: str) -> None:
        roads.append((start, end, max(0, distances[end] - distances[start]) + random.randint(1, 12)))

    for before, place in pairwise(path):
        add_place(place, before)
    # The first way that is found to the far end is not the shortest.
    add_detour("home", path[-1])
    # Nothing leads to the island, and no road leaves the dead end.
    roads.append((island, path[1], 1))
    add_place(dead_end, path[1])
    add_detour(path[-1], "home")
    add_detour(path[0], path[1])
    roads.append((island, shore, 1))
    for place in others[depth:]:
        add_place(place, random.choice([each for each in depths if depths[each] < DEPTH and each != dead_end]))
    while len(roads) < size:
        add_detour(random.choice([each for each in distances if each != dead_end]), random.choice(list(distances)))

    lines = [f"{start},{end},{length}" for start, end, length in roads[: max(2, size)]]
    random.shuffle(lines)
    return {"roads.csv": lines}


def large_key(random: Random) -> dict[str, list[str]]:
    """Roads from 4,000 places lead to one hub. No place has more than 100 roads that leave it."""
    lines = []
    for town in range(40):
        lines.append(f"home,t{town},{random.randint(1, 99)}")
        for village in (f"t{town}v{number}" for number in range(100)):
            lines += [f"t{town},{village},{random.randint(1, 99)}", f"{village},hub,{random.randint(1, 99)}"]
    return {"roads.csv": lines}
