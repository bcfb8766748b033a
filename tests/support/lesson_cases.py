"""Awkward input for each bundled job, and its answer worked out in memory, with none of the jobs' code."""

import math
import random
import sqlite3
from collections import Counter, defaultdict
from datetime import date, timedelta
from decimal import Decimal
from fractions import Fraction
from itertools import permutations

import networkx
import numpy

# Among them: a name that begins another, a colon, both quotes, and two that UTF-16 would order the other way round.
NAMES = ["a", "a b", "a-b", "a:b", "ab", "B", "O'Neil", 'say "hi"', "张三", "张", "Zoë", "ｚ", "😀", "10", "9", "007"]
NAMES += ["Lee, Ann", "x;y", "direct", "via", "count", "back\\slash"]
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


def daily_balances(payments):
    """`payments` holds an account, a day and an amount for each. Every balance is summed afresh."""
    return [
        f"{account}\t{day}\t{sum(amount for who, when, amount in payments if who == account and when <= day):.2f}"
        for account, day in sorted({payment[:2] for payment in payments})
    ]


def balances(rng):
    """Few days, so that an account has several payments on one. Some names have a negative hash in Java."""
    days = [date(1969, 12, 31), date(2024, 2, 29), date(2024, 9, 30), date(2024, 10, 1), date(2024, 10, 10)]
    amounts = [Decimal(text) for text in ["0.1", "0.2", "-0.3", "7", "-12.50", "90071992547409.93"]]
    payments = [(rng.choice(NAMES), rng.choice(days), rng.choice(amounts)) for _ in range(300)]
    lines = ["account,date,amount", "", ",,"]
    for account, day, amount in payments:
        name = account if account.isalnum() else quoted(account)
        written = rng.choice([str(day), quoted(str(day)), f"{day.year}/{day.month}/{day.day}"])
        lines.append(rng.choice([",", "; ", "，", " \t"]).join([name, written, str(amount)]))
    return "\n".join(lines), daily_balances(payments)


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


def join(rng):
    """Both tables repeat ids and whole rows, and each has ids that the other lacks."""
    values = [*NAMES, ""]
    orders = [(str(rng.randrange(40)), rng.choice(NAMES[3:]), rng.choice(values)) for _ in range(90)]
    customers = [(rng.choice(NAMES[:-3]), rng.choice(values), rng.choice(values)) for _ in range(30)]
    tables = {"orders": orders + orders[:5], "customers": customers + customers[:5]}
    database = sqlite3.connect(":memory:")
    for name, rows in tables.items():
        database.execute(f"create table {name} (a text, b text, c text)")
        database.executemany(f"insert into {name} values (?, ?, ?)", rows)
    joined = database.execute("select o.*, c.b, c.c from orders o join customers c on o.b = c.a").fetchall()
    database.close()
    texts = {name: "".join(",".join(map(quoted, row)) + "\n" for row in rows) for name, rows in tables.items()}
    return texts, ["\t".join(row) for row in joined]


def networkx_ranks(graph, damping=0.85):
    """networkx.pagerank needs SciPy. This is the limit of the same matrix, which networkx builds with NumPy alone."""
    limit = numpy.linalg.matrix_power(networkx.google_matrix(graph, alpha=damping), 1024)
    return dict(zip(graph, limit[0], strict=True))


def pagerank(rng):
    """Links lead only from one layer to a later one, so the ranks are exact after a few rounds."""
    pages = rng.sample(NAMES, len(NAMES))
    graph = networkx.DiGraph()
    lines = []
    for start in (0, 7):
        for page in pages[start : start + 7] * 2:
            links = rng.choices(pages[start + 7 :], k=rng.randrange(4))
            graph.add_node(page)
            graph.add_edges_from((page, link) for link in links)
            lines.append(",".join(map(quoted, [page, *links])))
    ranks = networkx_ranks(graph)
    ranked = sorted(ranks, key=lambda page: (-round(ranks[page], 10), page))
    return "\n".join(lines), [f"{page}\t{ranks[page]:.6g}" for page in ranked]


def lloyd(points, k):
    """Returns the rows of k-means from farthest-first centres. With up to 1,000 points, the job's sample is all."""
    centres = [min(points)]
    while len(centres) < k:
        centres.append(max(sorted(points), key=lambda point: min(math.dist(point, centre) for centre in centres)))
    while True:
        clusters = [[] for _ in centres]
        for point in points:
            distances = [math.dist(point, centre) for centre in centres]
            clusters[distances.index(min(distances))].append(point)
        means = [
            tuple(float(sum(Fraction(str(x)) for x in axis) / len(cluster)) for axis in zip(*cluster, strict=True))
            or centre
            for cluster, centre in zip(clusters, centres, strict=True)
        ]
        if means == centres:
            return ["\t".join(map(str, (n + 1, len(clusters[n]), *centres[n]))) for n in range(k)]
        centres = means


def kmeans(rng):
    blobs = [(0, 0, 0), (6, -5, 1), (-4, 7, 3)]
    points = [tuple(round(rng.gauss(x, 1.5), 2) for x in rng.choice(blobs)) for _ in range(200)]
    points += points[:20]
    spellings = ["{}", "{:+.3f}", "{:e}"]
    return "\n".join(",".join(rng.choice(spellings).format(x) for x in point) for point in points), lloyd(points, 3)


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
    "join": (join, str),
    "pagerank": (pagerank, whole),
    "kmeans": (kmeans, str),
    "balances-java": (balances, person),
}
LOCAL_JOBS = [job for job in CASES if not job.endswith("-java")]
ONE_REDUCER = {"sort-offset", "sort-numeric"}


def generate(job, seed):
    return CASES[job][0](random.Random(seed))


def grouped(job, lines):
    groups = defaultdict(list)
    for line in lines:
        groups[CASES[job][1](line)].append(line)
    return dict(groups)
