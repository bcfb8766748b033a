"""Works out each exercise's result from its statement, in memory, and with none of the solutions' methods."""

import math
import statistics
from bisect import bisect_left
from collections import Counter
from itertools import groupby

import networkx


def lines_of(files):
    return [line for lines in files.values() for line in lines]


def fields_of(lines):
    return [line.split(",") for line in lines]


def errors(files):
    return [row[:3] for row in fields_of(files["access.csv"]) if row[2].startswith("5")]


def distinct_lines(files):
    return [[line] for line in set(lines_of(files))]


def sums(files):
    units, revenue = Counter(), Counter()
    for product, quantity, price in fields_of(files["sales.csv"][1:]):
        units[product] += int(quantity)
        revenue[product] += int(quantity) * int(price)
    return [[product, units[product], revenue[product]] for product in units]


def means(files):
    rows = fields_of(lines_of(files))
    return [[key, f"{statistics.mean(int(n) for each, n in rows if each == key):.2f}"] for key in dict(rows)]


def top_five(files):
    totals = Counter()
    for song, plays in fields_of(lines_of(files)):
        totals[song] += int(plays)
    return sorted(sorted(totals.items()), key=lambda entry: entry[1], reverse=True)[:5]


def ranks(files):
    numbers = sorted(map(int, lines_of(files)))
    return [[bisect_left(numbers, number) + 1, number] for number in numbers]


def joined_orders(files):
    names = dict(fields_of(files["customers.csv"]))
    return [[order, names[buyer], amount] for order, buyer, amount in fields_of(files["orders.csv"]) if buyer in names]


def grandparents(files):
    links = fields_of(lines_of(files))
    return {(child, grandparent) for child, parent in links for person, grandparent in links if person == parent}


def inverted_index(files):
    found = Counter()
    for document, _, text in (line.partition(",") for line in lines_of(files)):
        words = "".join(letter if letter.isalpha() else " " for letter in text).lower().split()
        found.update((word, int(document)) for word in words)
    words = groupby(sorted(found), key=lambda pair: pair[0])
    return [[word, ",".join(f"{pair[1]}:{found[pair]}" for pair in pairs)] for word, pairs in words]


def shares(files):
    baskets = fields_of(lines_of(files))
    items = {item for basket in baskets for item in basket}
    counts = {(a, b): sum(a in basket and b in basket for basket in baskets) for a in items for b in items - {a}}
    totals = {a: sum(counts[a, b] for b in items - {a}) for a in items}
    return [[a, b, count, f"{count / totals[a]:.4f}"] for (a, b), count in counts.items() if count]


def scores(files):
    documents = {number: text.split() for number, text in fields_of(lines_of(files))}
    frequencies = Counter(word for words in documents.values() for word in set(words))
    return [
        [word, number, f"{words.count(word) / len(words) * math.log(len(documents) / frequencies[word]):.4f}"]
        for number, words in documents.items()
        for word in set(words)
    ]


def distances(files):
    graph = networkx.MultiDiGraph()
    graph.add_weighted_edges_from((start, end, int(length)) for start, end, length in fields_of(lines_of(files)))
    return networkx.single_source_dijkstra_path_length(graph, "home").items()


def highest_readings(files):
    return dict(sorted((station, int(reading)) for station, reading in fields_of(lines_of(files)))).items()


ORACLES = {
    "filter": errors,
    "dedup": distinct_lines,
    "sums": sums,
    "mean": means,
    "top-n": top_five,
    "rank": ranks,
    "join": joined_orders,
    "grandparents": grandparents,
    "inverted-index": inverted_index,
    "pairs-stripes": shares,
    "tf-idf": scores,
    "shortest-paths": distances,
    "template": highest_readings,
}


def expected_rows(name, files):
    return ["\t".join(map(str, row)) for row in ORACLES[name](files)]
