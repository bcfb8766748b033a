"""Makes shopping baskets."""

from random import Random

ITEMS = ["apples", "bread", "butter", "coffee", "eggs", "honey", "jam", "milk", "oil", "rice", "salt", "tea", "tofu"]


def generate(random: Random, size: int) -> dict[str, list[str]]:
    # The limit on the shuffle in assignment.toml relies on there being eight items that have partners.
    alone, *items = random.sample(ITEMS, 1 + min(3 + size // 9, 8))
    first, second, third = items[:3]
    # One basket names an item twice, and one item is only ever bought alone.
    baskets = [[first, second, third], [second, first, second], [alone], [first, second, third]][:size]
    while len(baskets) < size:
        length = random.randint(2, min(2 + size // 9, 9))
        baskets.append(random.choices(items, weights=range(4, 4 + len(items)), k=length))
    random.shuffle(baskets)
    return {"baskets.csv": [",".join(basket) for basket in baskets]}
