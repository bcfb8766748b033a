"""Makes lines of a key and a whole number."""

from random import Random

KEYS = ["baku", "bern", "cairo", "delhi", "doha", "kyiv", "lagos", "lima", "oslo", "paris", "quito", "riga", "rome"]


def generate(random: Random, size: int) -> dict[str, list[str]]:
    thirds, single, cold, *keys = random.sample(KEYS, min(4 + size // 30, len(KEYS)))
    repeated = random.randint(1, 30)
    rows = [
        # This mean ends in .33, which whole-number division, a single decimal, a median and a set all get wrong.
        (thirds, repeated),
        (thirds, repeated + 3 * random.randint(3, 20) + 1),
        (thirds, repeated),
        (single, random.randint(1, 99)),
        (cold, -random.randint(1, 40)),
        (cold, 0),
    ][:size]
    # The keys are unequally common and the numbers lie far apart, so a mean of means is far from the mean.
    common = random.choices(keys, weights=range(1, len(keys) + 1), k=size - len(rows))
    rows += [(key, random.randint(-20, 200)) for key in common]
    random.shuffle(rows)
    return {"numbers.csv": [f"{key},{number}" for key, number in rows]}
