"""Every lesson's threads, against rules that follow from what each of its scripts does.

A rule takes a key's fields and a line, and says whether the line belongs to the key.
"""

import json
import math
import zlib

import pytest
from support.explained import draw, findings, page_data, results, rows, sources

from mrlab.loading.discovery import bundled_jobs


def fields(line):
    return line.split("\t")


def starts_with_key(key, line):
    return fields(line)[: len(key)] == key


def has_word(key, line):
    return key[0] in line.split()


def lists_name(key, line):
    return key[0] in line.split(",")


def same_number_and_text(key, line):
    return key[-2:] == line.split(None, 1)


def in_json(rule):
    return lambda key, line: rule([json.loads(key[0])], line)


def always(key, line):
    return True


def made_for_person(key, line):
    one, _, kind, *via = fields(line)
    return key == (via if kind == "via" else [one])


def is_reading(key, line):
    day, _, temperature = line.split(",")
    return key[1:] == [temperature.rstrip("c"), day]


def with_offset(key, line):
    """The key holds the number plus an offset that ends in more zeros than the sample's numbers have digits."""
    number, text = line.split(None, 1)
    return (int(key[0][-6:]), key[1]) == (int(number), text)


def scored_in_block(key, line):
    return int(key[0]) == zlib.crc32(fields(line)[1].encode()) % 8


def tagged_row(column):
    return lambda key, line: key[0] == line.split(",")[column]


FRIENDS = lists_name, made_for_person
# For each step, there is a rule for its mappers' input and one for its reducers' output.
RULES = {
    "wordcount": [(has_word, starts_with_key)],
    "mrjob-wordcount": [(in_json(has_word), in_json(starts_with_key))],
    "mrjob-topn": [
        (
            in_json(lambda key, line: key[0] in [word.strip(",.?!") for word in line.split()]),
            in_json(lambda key, line: key[0] == json.loads(fields(line)[1])[1]),
        ),
        (always, always),
    ],
    "friends": [FRIENDS, (starts_with_key, lambda key, line: fields(line)[0] == ":".join(key))],
    "friends-report": [
        FRIENDS,
        (starts_with_key, lambda key, line: set(fields(line)[:2]) == set(key)),
        (starts_with_key, starts_with_key),
    ],
    "weather": [(is_reading, lambda key, line: fields(line) == [key[2], key[1]])],
    "sort-numeric": [(same_number_and_text, same_number_and_text)],
    "sort-offset": [(with_offset, with_offset)],
    "sort-buckets": [(None, starts_with_key), (same_number_and_text, same_number_and_text)],
    "recommend": [
        (starts_with_key, lambda key, line: fields(line)[2] == key[0]),
        (starts_with_key, scored_in_block),
        (starts_with_key, starts_with_key),
    ],
    "join": [
        (tagged_row(1), None),
        (tagged_row(0), None),
        (starts_with_key, lambda key, line: fields(line)[1] == key[0]),
    ],
    "pagerank": [
        (lists_name, starts_with_key),
        (lambda key, line: key[0] in [fields(line)[0], *fields(line)[2:]], starts_with_key),
        # Each page's share of the total depends on every line of the total.
        (lambda key, line: fields(line)[0] == key[2], lambda key, line: key[0] == "all" or fields(line)[0] == key[2]),
    ],
    # The other threads of these two steps depend on the data, and have a test of their own.
    "kmeans": [(None, None), (None, starts_with_key)],
}


def expected(step, lines, rule):
    return {key["text"]: [line for line in lines if rule(fields(key["text"]), line)] for key in step["keys"]}


@pytest.mark.parametrize("lesson", [name for name in bundled_jobs() if "java" not in name])
def test_every_thread_of_a_lesson(tmp_path, lesson):
    for step in page_data(draw(tmp_path, lesson)):
        assert step["keys"] and not step["sampled"]
        map_rule, reduce_rule = RULES[lesson][step["number"] - 1]
        if map_rule:
            assert sources(step) == expected(step, rows(step["mappers"], "input"), map_rule)
        if reduce_rule:
            assert results(step) == expected(step, rows(step["reducers"], "output"), reduce_rule)
            for key, lines in results(step).items():
                assert lines or findings(step, "reducers", key) == {"nothing"}


def test_a_ticket_that_depends_on_the_lines_place_is_tied_to_that_line(tmp_path):
    step = page_data(draw(tmp_path, "sort-buckets"))[0]
    records = {key["text"]: rows(step["mappers"], "output", number) for number, key in enumerate(step["keys"])}
    assert sources(step) == records
    assert len(records) == len(rows(step["mappers"], "input"))


def test_a_cluster_is_tied_to_the_points_nearest_to_its_centre(tmp_path):
    start, first_round, *_ = page_data(draw(tmp_path, "kmeans"))
    points = {line: [*map(float, line.split(","))] for line in rows(start["mappers"], "input")[1:]}
    for number, key in enumerate(start["keys"]):
        (record,) = rows(start["mappers"], "output", number)
        assert [points[line] for line in sources(start)[key["text"]]] == [[*map(float, fields(record))]]
    centres = {row[0]: [*map(float, row[2:])] for row in map(fields, rows(start["reducers"], "output"))}
    for line in rows(start["reducers"], "output"):
        chosen = [points[sources(start)[key][0]] for key, lines in results(start).items() if line in lines]
        assert centres[fields(line)[0]] in chosen
    nearest = {line: min(centres, key=lambda name: math.dist(point, centres[name])) for line, point in points.items()}
    assert sources(first_round) == {name: [line for line in points if nearest[line] == name] for name in centres}


def test_keys_in_json_escapes_have_their_lines(tmp_path):
    step = page_data(draw(tmp_path, "mrjob-topn", "你好 世界\n你好\n"))[0]
    assert sources(step)[json.dumps("世界")] == ["你好 世界"]
    assert results(step)[json.dumps("你好")] == ["null\t" + json.dumps([2, "你好"])]
