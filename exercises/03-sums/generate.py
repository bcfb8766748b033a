"""Makes a shop's sales, under a heading."""

from random import Random

PRODUCTS = ["apples", "bread", "coffee", "eggs", "green beans", "honey", "milk", "oil", "rice", "salt", "soap", "tofu"]


def generate(random: Random, size: int) -> dict[str, list[str]]:
    def sale(product: str) -> str:
        quantity = random.randint(1, 9) * random.choice([1, 1, 1, 1, -1])
        return f"{product},{quantity},{random.randint(5, 99) * 10}"

    returned, *products = random.sample(PRODUCTS, min(2 + size // 8, 9))
    repeated, quantity, price = sale(products[0]), random.randint(1, 9), random.randint(5, 99) * 10
    lines = [
        *(sale("green tea") for _ in range(2)),  # This name has a space in it.
        *(f"{returned},{sign * quantity},{price}" for sign in (1, -1)),  # These add up to nothing.
        f"gold,{random.randint(300, 900)},{random.randint(800, 999) * 10_000}",  # This overflows Java's int.
        repeated,
        repeated,
    ][:size]
    lines += [sale(random.choice(products)) for _ in range(size - len(lines))]
    random.shuffle(lines)
    return {"sales.csv": ["product,quantity,price", *lines]}
