"""Awkward input for each bundled job, and its answer worked out in memory, with none of the jobs' code."""

import random
from collections import Counter, defaultdict
from datetime import date, timedelta
from itertools import permutations

# Among them: a name that begins another, a colon, both quotes, and two that UTF-16 would order the other way round.
NAMES = ["a", "a b", "a-b", "a:b", "ab", "B", "O'Neil", 'say "hi"', "张三", "张", "Zoë", "ｚ", "😀", "10", "9", "007"]
NAMES += ["Lee, Ann", "x;y", "direct", "via", "basket", "back\\slash"]
SPACES = [" ", "  ", "\t", "\u3000", "\u00a0", "\x0b", "\x0c", "\x1c", "\x85", "\u2003", "\u2028"]


def quoted(name):
    return '"' + name.replace('"', '""') + '"'


def text_and_words(rng):
    vocabulary = ["the", "The", "the,", "the.", "?!", "你好", "naïve", "😀", "a\u200bb", '"q"', "1", "null", "\\n"]
    vocabulary += [f"w{number}" for number in range(60)]
    lines = [rng.choices(vocabulary, k=rng.randrange(8)) for _ in range(150)]
    text = "".join("".join(rng.choice(SPACES) + word for word in line) + "\n" for line in lines)
    return text, [word for line in lines for word in line]


def word_count(rng):
    text, words = text_and_words(rng)
    return text, [f"{word}\t{count}" for word, count in Counter(words).items()]


def top_words(rng):
    text, words = text_and_words(rng)
    counts = Counter(filter(None, (word.strip(",.?!") for word in words)))
    ranked = sorted(counts, key=lambda word: (counts[word], word), reverse=True)
    return text, [f"{word}\t{counts[word]}" for word in ranked[:5]]


def sort(rng):
    edges = [0, 1, -1, 9, 10, -9, -10, 89999, 90000, -10001, 2**63 - 1, -(2**63), 2**64 - 1, 2**53 + 1, 2**53]
    texts = ["", "", "a", "a b", "a\tb", "a\ta", "a\x01", "a\t\tb", "B", "10", "9", "张三", "ｚ", "😀", 'a "b"']
    numbers = rng.choices(edges, k=300) + [rng.randint(-(10**digits), 10**digits) for digits in range(19)] * 3
    rows = [(number, rng.choice(texts)) for number in rng.sample(numbers, len(numbers))]
    spellings = ["{:d}", "{:+d}", "{:05d}", " {:d}"]
    lines = [rng.choice(spellings).format(number) + rng.choice(["\t", "   ", " "]) + text for number, text in rows]
    return "\n".join([*lines, "-0 zero"]), [f"{number}\t{text}" for number, text in sorted([*rows, (0, "zero")])]


def weather(rng):
    # Few values, so that there are ties; around 0 and 10, where text order and number order differ.
    hundredths = [*range(-125, 126, 25), -1050, -1000, -950, -5, 5, 900, 950, 1000, 1005, 10000]
    lines, hottest = [], defaultdict(dict)
    for _ in range(1500):
        day = date(1800, 1, 1) + timedelta(days=rng.randrange(300) * 31 + rng.randrange(4))
        degrees = rng.choice(hundredths) / 100
        lines.append(f"{day},12:00:00," + rng.choice(["{:g}c", "{:.2f}", "{:+07.2f}℃"]).format(degrees))
        month = hottest[day.year, day.month]
        month[day] = max(degrees, month.get(day, degrees))
    best = (sorted(month.items(), key=lambda entry: (-entry[1], entry[0]))[:2] for month in hottest.values())
    return "\n".join(lines), [f"{day}\t{degrees:g}" for days in best for day, degrees in days]


def friend_lists(rng):
    """One-sided lists with repeats, people on several lines, self-friendship and trailing commas."""
    rows = [rng.choices(NAMES, k=rng.randint(1, 5)) for _ in range(30)]
    friends = defaultdict(set)
    for person, *others in rows:
        for other in set(others) - {person}:
            friends[person].add(other)
            friends[other].add(person)
    common = {(a, b): friends[a] & friends[b] for a, b in permutations(friends, 2) if b not in friends[a]}
    text = "".join(",".join(map(quoted, row)) + rng.choice(["", ","]) + "\n" for row in rows)
    return text, {pair: sorted(names) for pair, names in common.items() if names}


def friends(rng):
    text, common = friend_lists(rng)
    return text, [f"{a}:{b}\t{len(names)}" for (a, b), names in common.items() if a > b]


def friends_report(rng):
    text, common = friend_lists(rng)
    ranked = sorted(common.items(), key=lambda entry: (-len(entry[1]), entry[0][1]))
    return text, [
        f"{a}\t{b}\t{len(names)}\t" + ",".join(quoted(name) if "," in name else name for name in names)
        for (a, b), names in ranked
    ]


def recommend(rng):
    rows = [(rng.choice([*NAMES, *"pqrstuvw"]), rng.choice(NAMES)) for _ in range(140)] + [("loner", "unshared")]
    baskets = defaultdict(set)
    for user, item in rows:
        baskets[user].add(item)
    answer = []
    for user, held in baskets.items():
        scores = {
            item: sum({mine, item} <= basket for mine in held for basket in baskets.values())
            for item in {item for _, item in rows} - held
        }
        if best := sorted(filter(scores.get, scores), key=lambda item: (-scores[item], item))[:10]:
            answer.append(user + "\t" + "\x01".join(best))
    return "".join(f"{user}\t{item}" + rng.choice(["\n", "\t5\t2020\n"]) for user, item in rows), answer


def whole(line):
    return None


def month(line):
    return line[:7]


def person(line):
    return line.split("\t")[0]


# Each job's case, and the groups of lines within which the order is part of the answer.
CASES = {
    "wordcount": (word_count, str),
    "wordcount-java": (word_count, str),
    "mrjob-wordcount": (word_count, str),
    "mrjob-topn": (top_words, whole),
    "sort-offset": (sort, whole),
    "sort-numeric": (sort, whole),
    "sort-buckets": (sort, whole),
    "weather": (weather, month),
    "friends": (friends, str),
    "friends-report": (friends_report, person),
    "recommend": (recommend, str),
}
LOCAL_JOBS = [job for job in CASES if job != "wordcount-java"]
ONE_REDUCER = {"sort-offset", "sort-numeric"}


def generate(job, seed):
    return CASES[job][0](random.Random(seed))


def grouped(job, lines):
    groups = defaultdict(list)
    for line in lines:
        groups[CASES[job][1](line)].append(line)
    return dict(groups)
