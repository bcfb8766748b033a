"""Makes files of whole numbers."""

from random import Random

LIMIT = 1_000_000_000


def generate(random: Random, size: int) -> dict[str, list[str]]:
    small, large = random.randint(2, 9), random.randint(10, 19)
    # As text, the first two are in the wrong order, and so are the negative ones. The tie has a number after it.
    numbers = [small, large, small, -random.randint(1, 4), -random.randint(50, 99), 0, small, LIMIT, -LIMIT][:size]
    while len(numbers) < size:
        bound = 10 ** random.randint(1, 9)
        numbers.append(random.choice(numbers) if random.random() < 0.2 else random.randint(-bound, bound))
    random.shuffle(numbers)
    return {"a.txt": [str(number) for number in numbers[::2]], "b.txt": [str(number) for number in numbers[1::2]]}


def large_key(random: Random) -> dict[str, list[str]]:
    """One number comes 35,000 times, among 5,000 others."""
    others = [str(number) for number in random.sample(range(-LIMIT, LIMIT), 5_000)]
    return {"a.txt": others, "b.txt": others[:1] * 35_000}
