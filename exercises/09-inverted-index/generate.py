"""Makes numbered documents, each of which may have several lines."""

from random import Random

WORDS = [
    *("the", "a", "map", "maps", "key", "value", "sort", "split", "task", "node", "file", "line", "job", "data"),
    *("block", "count", "disk", "group", "hash", "index", "join", "merge", "rack", "read", "spill", "write"),
]


def generate(random: Random, size: int) -> dict[str, list[str]]:
    words = random.sample(WORDS, min(2 + size // 2, len(WORDS)))

    def sentence() -> str:
        chosen = random.choices(words, weights=range(len(words), 0, -1), k=random.randint(2, min(2 + size // 4, 8)))
        text = "".join(word + random.choice([" ", " ", " ", " ", ", ", "-"]) for word in chosen[:-1]) + chosen[-1]
        return text.capitalize() + random.choice([".", "!", "?", ""])

    # As text, these two documents are in the wrong order.
    early, late = random.randint(2, 9), random.randint(10, 19)
    documents = [early, late, *random.sample(range(20, 130), min(size // 8, 20))]
    shared = words[0]
    lines = [f"{early},{shared.capitalize()} {words[1]}, {shared}.", f"{late},{shared}", f"{early},{shared.upper()}!"]
    lines = lines[:size] + [f"{random.choice(documents)},{sentence()}" for _ in range(size - len(lines))]
    random.shuffle(lines)
    return {"documents.txt": lines}


def large_key(random: Random) -> dict[str, list[str]]:
    """One word stands 40,000 times in 20 documents."""
    return {"documents.txt": [f"{random.randint(1, 20)},the" for _ in range(40_000)]}
