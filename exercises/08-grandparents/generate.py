"""Makes a family tree, as lines of a child and a parent."""

from itertools import count
from random import Random

NAMES = [
    *("Ada", "Ali", "Ann", "Anna", "Ben", "Bo", "Chen", "Dan", "Eva", "Fay", "Gus", "Hana", "Ian", "Jun", "Kim"),
    *("Lea", "Li", "Lin", "Max", "Mei", "Nia", "Omar", "Pia", "Raj", "Sam", "Tom", "Uma", "Wei", "Yan", "Zoe"),
]


def generate(random: Random, size: int) -> dict[str, list[str]]:
    names = random.sample(NAMES, len(NAMES))
    # Once all the names are taken, they come again with a number.
    people = (f"{name}{turn if turn > 1 else ''}" for turn in count(1) for name in names)
    child, mother, grandmother, grandfather, sibling, ancestor, father, other = (next(people) for _ in range(8))
    # The mother has two children and two parents, and the tree has four generations.
    links = [
        *((child, mother), (mother, grandmother), (mother, grandfather), (sibling, mother)),
        *((grandmother, ancestor), (child, father), (father, other)),
    ]
    while len(links) < size:
        # A second parent is new to the tree, so nobody has the same grandparent by two ways.
        parents = [random.choice(links)[0]]
        if random.random() < 0.7:
            parents.append(next(people))
            links += [(parents[1], next(people)) for _ in range(random.randint(0, 2))]
        for _ in range(random.randint(1, 3)):
            newborn = next(people)
            links += [(newborn, parent) for parent in parents]
    lines = [f"{person},{parent}" for person, parent in links[:size]]
    random.shuffle(lines)
    return {"parents.csv": lines}
