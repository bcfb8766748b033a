"""Every seed's input has the cases that catch the usual mistakes, so that no mistake passes by luck."""

from collections import Counter
from decimal import Decimal

import networkx
import pytest
from support.exercise_oracles import ORACLES, fields_of, lines_of
from support.exercises import ASSIGNMENTS, generated


def check_filter(files, result):
    rows = fields_of(lines_of(files))
    assert {"499", "500", "599"} <= {row[2] for row in rows}
    assert any(status == "200" and size == "500" for _, _, status, size in rows)
    assert any(status == "404" and "503" in page for _, page, status, _ in rows)
    assert len(set(map(tuple, result))) < len(result)


def check_dedup(files, result):
    app, web = files.values()
    assert set(app) & set(web) and len(set(app)) < len(app)
    assert len({line.lower() for [line] in result}) < len(result)


def check_sums(files, result):
    assert [0, 0] in [row[1:] for row in result]
    assert any(revenue >= 2**31 for _, _, revenue in result)
    assert any(" " in product for product, _, _ in result)
    assert len(set(lines_of(files))) < len(lines_of(files))


def check_mean(files, result):
    assert any(mean.endswith(".33") for _, mean in result)
    assert any(Decimal(mean) < 0 for _, mean in result)
    assert 1 in Counter(key for key, _ in fields_of(lines_of(files))).values()


def check_top_n(files, result):
    totals = [total for _, total in result]
    assert totals[1] == totals[2] and str(totals[0]) < str(totals[1])
    others = {"plays.csv": [line for line in lines_of(files) if line.split(",")[0] not in dict(result)]}
    assert ORACLES["top-n"](others)[0][1] == totals[4]


def check_rank(files, result):
    numbers = [number for _, number in result]
    assert (numbers[0], numbers[-1]) == (-(10**9), 10**9) and 0 in numbers
    assert len({rank for rank, _ in result[:-1]}) < len(result) - 1


def check_join(files, result):
    names = dict(fields_of(files["customers.csv"]))
    buyers = Counter(buyer for _, buyer, _ in fields_of(files["orders.csv"]))
    assert names.keys() - buyers.keys() and buyers.keys() - names.keys()
    assert len({names[buyer] for buyer in buyers if buyer in names}) < len(buyers.keys() & names.keys())
    assert len({order for order, _, _ in result}) == len(result)


def check_grandparents(files, result):
    links = fields_of(lines_of(files))
    parents, children = Counter(child for child, _ in links), Counter(parent for _, parent in links)
    assert max(parents.values()) == 2 and any(parents[person] == 2 and children[person] > 1 for person in parents)
    assert networkx.dag_longest_path_length(networkx.DiGraph(links)) >= 3
    # The statement promises that there is one way to each grandparent.
    assert sum(parents[person] * children[person] for person in parents) == len(result)


def check_inverted_index(files, result):
    lists = [[entry.split(":")[0] for entry in postings.split(",")] for _, postings in result]
    assert any(documents != sorted(documents) for documents in lists)
    assert any(line.count(",") > 1 and not line.islower() for line in lines_of(files))


def check_pairs_stripes(files, result):
    baskets = fields_of(lines_of(files))
    assert any(len(set(basket)) < len(basket) for basket in baskets)
    assert len({row[0] for row in result}) == 8 < len({item for basket in baskets for item in basket})


def check_tf_idf(files, result):
    documents = dict(fields_of(lines_of(files)))
    assert max(map(int, documents)) > len(documents)
    assert {score for word, _, score in result if word == "the"} == {"0.0000"}
    assert "the" in documents.values()


def check_shortest_paths(files, result):
    roads, distances = fields_of(lines_of(files)), dict(result)
    starts = {start for start, _, _ in roads}
    assert starts - distances.keys() and distances.keys() - starts
    on_shortest = [(a, b) for a, b, length in roads if a in distances and distances[a] + int(length) == distances[b]]
    assert max(networkx.shortest_path_length(networkx.DiGraph(on_shortest), "home").values()) == 8
    assert any(end == "home" for _, end, _ in roads)


def check_template(files, result):
    assert any(int(reading) < 0 for _, reading in result)


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_every_seed_has_the_edge_cases(name):
    check = globals()[f"check_{name.replace('-', '_')}"]
    for files in generated(name, range(100)):
        check(files, list(ORACLES[name](files)))
