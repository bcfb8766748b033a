"""Properties of splitting, partitioning and ordering."""

import tempfile
from dataclasses import replace
from decimal import Decimal
from functools import cmp_to_key
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mrlab.engines.local import Conditions
from mrlab.engines.local.plan import make_plan
from mrlab.engines.local.splits import make_splits
from mrlab.model.job import StreamingStep
from mrlab.streaming_rules.hadoop_order import _Sort, merge_order, spill_order
from mrlab.streaming_rules.keys import KeyRules, parse_key_fields
from mrlab.streaming_rules.lines import LineFormat, join_pairs, line_blocks
from mrlab.streaming_rules.numbers import compare_numbers
from mrlab.streaming_rules.reading import InputFormat, first_line_number, read_split

seeded = settings(derandomize=True, deadline=None, database=None)
texts = st.lists(st.sampled_from([b"a", b"bc", b"\t", b"\n", b"\r", b"\r\n", b"\xff", b"\x0b"]), max_size=20).map(
    b"".join
)


def unix(text):
    return b"".join(line + b"\n" for line in text.splitlines())


def by_split(text, form, mappers=2, conditions=Conditions()):  # noqa: B008
    """Each split's first line number and its lines, in the order of the file."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "in")
        file.write_bytes(text)
        plan = make_plan(StreamingStep(mapper="cat", properties={"mapreduce.job.maps": str(mappers)}), conditions)
        splits = make_splits([file], replace(plan, input=form))
        assert [split.length for split in splits] == sorted((split.length for split in splits), reverse=True)
        return [
            (first_line_number(file, s.start, form), b"".join(b for b, _ in read_split(file, s.start, s.length, form)))
            for s in sorted(splits, key=lambda split: split.start)
        ]


@seeded
@given(texts, st.booleans(), st.integers(1, 30), st.sampled_from([InputFormat(), InputFormat(length_limit=99)]))
def test_splits_hold_every_line_once_and_know_where_they_start(text, marked, mappers, form):
    splits = by_split(b"\xef\xbb\xbf" * marked + text, form, mappers)
    assert b"".join(lines for _, lines in splits) == unix(text)
    before = 0
    for first_line, lines in splits:
        assert first_line == before + 1 or not lines
        before += lines.count(b"\n")


@seeded
@given(st.text("ab<>", max_size=20).map(str.encode), st.integers(1, 20))
def test_splits_hold_every_delimited_record_once(text, mappers):
    records = text.removesuffix(b"<>").split(b"<>") if text else []
    found = b"".join(lines for _, lines in by_split(text, InputFormat(delimiter=b"<>"), mappers))
    assert found.splitlines() == records


def test_cuts_name_the_lines_that_start_a_split():
    conditions = Conditions(cuts=(2, 4))
    assert by_split(b"a\nb\r\nc\nd\n", InputFormat(), conditions=conditions) == [
        (1, b"a\n"),
        (2, b"b\nc\n"),
        (4, b"d\n"),
    ]


@seeded
@given(st.lists(texts))
def test_lines_do_not_depend_on_how_the_bytes_arrive(chunks):
    assert b"".join(line_blocks(chunks)) == unix(b"".join(chunks))


@seeded
@given(texts, st.sampled_from([b"\t", b"a", b"bc"]), st.integers(1, 3), st.sampled_from([b"\t", b","]))
def test_the_quick_rejoin_is_the_slow_one(text, separator, key_fields, wanted):
    form = LineFormat(separator, key_fields)
    assert form.rejoin(unix(text), wanted) == join_pairs(map(form.split, text.splitlines()), wanted)


@pytest.mark.parametrize(
    ("key", "whole", "first_field"),
    [("", 1, 0), ("a", 128, 97), ("é", 2147482631, 2147481670), ("the quick brown fox", 893510946, 1302335171)],
)
def test_hashes_are_javas(key, whole, first_field):
    plain = KeyRules(map_output=LineFormat(), reducers=7)
    fields = KeyRules(
        map_output=LineFormat(), reducers=7, partitioner="fields", partition_fields=parse_key_fields("-k1,1")
    )
    assert (plain.route(key.encode()).hash, fields.route(key.encode()).hash) == (whole, first_field)
    assert plain.route(key.encode()).reducer == whole % 7


@seeded
@given(st.text("abé", min_size=1), st.text(), st.text(), st.integers(1, 50))
def test_keys_that_share_the_partition_field_meet(first, rest, other_rest, reducers):
    fields = parse_key_fields("-k1,1")
    rules = KeyRules(map_output=LineFormat(), reducers=reducers, partitioner="fields", partition_fields=fields)
    route = rules.route(f"{first}\t{rest}".encode())
    assert route == rules.route(f"{first}\t{other_rest}".encode())
    assert route.hashed == first.encode()
    assert 0 <= route.reducer < reducers


def test_says_which_fields_place_a_key():
    rules = KeyRules(map_output=LineFormat(), reducers=1, sort_fields=parse_key_fields("-k2,2nr -k 1.2,1 -k3 -r"))
    found = [(str(field), text) for field, text in rules.sorted_by(b"jan\t31")]
    assert found == [("-k2,2nr", b"31"), ("-k1.2,1r", b"an"), ("-k3r", None)]


decimals = st.decimals(-1000, 1000, places=2).map(lambda number: f"{number.normalize():f}".encode())


@seeded
@given(decimals, decimals)
def test_plain_numbers_sort_by_value(one, other):
    order = compare_numbers(one, (0, len(one)), other, (0, len(other)))
    assert (order > 0) - (order < 0) == Decimal(one.decode()).compare(Decimal(other.decode()))


def by_tens(one, other):
    return one // 10 - other // 10


@seeded
@given(st.lists(st.integers(0, 99), max_size=120), st.integers(1, 5))
def test_sorting_and_merging_order_the_keys_and_lose_nothing(numbers, count):
    by_heap = list(numbers)
    _Sort(by_heap, cmp_to_key(by_tens)).heap(0, len(by_heap))
    segments = [spill_order(numbers[start::count], cmp_to_key(by_tens)) for start in range(count)]
    for result in by_heap, list(merge_order(segments, by_tens)):
        assert sorted(result) == sorted(numbers)
        assert all(by_tens(one, other) <= 0 for one, other in pairwise(result))
