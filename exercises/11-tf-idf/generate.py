"""Makes numbered documents of one line each."""

from random import Random

WORDS = [
    *("map", "maps", "key", "value", "sort", "split", "task", "node", "file", "line", "job", "data", "block"),
    *("count", "disk", "group", "hash", "index", "join", "merge", "rack", "read", "spill", "write"),
]


def generate(random: Random, size: int) -> dict[str, list[str]]:
    # The number of documents varies, so that a job must count them.
    count = max(2, size + random.randint(-(size // 4), size // 4))
    rare, *words = random.sample(WORDS, min(2 + size // 2, len(WORDS)))
    # One word is in every document, and one is in a single one. The shortest document reaches only one reducer.
    texts = [["the", rare, words[0], rare], ["the"], ["the", words[0]], ["the", words[0]]][:count]
    while len(texts) < count:
        texts.append(["the", *random.choices(words, k=random.randint(1, min(size // 2, 9)))])
    for text in texts:
        random.shuffle(text)
    numbers = random.sample(range(1, 3 * count), count)
    documents = sorted(zip(numbers, texts, strict=True))
    return {"documents.txt": [f"{number},{' '.join(text)}" for number, text in documents]}
