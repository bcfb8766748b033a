"""The shuffle for large input must agree with the one that follows Hadoop move for move."""

import random
from collections import Counter
from itertools import groupby, pairwise

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from mrlab.engines.local import shuffle
from mrlab.engines.local.bulk import count_lines
from mrlab.engines.local.bulk.plain import PlainSorter
from mrlab.engines.local.records import unbatched
from mrlab.streaming_rules.keys import KeyField, KeyRules
from mrlab.streaming_rules.lines import LineFormat, join_pairs
from mrlab.streaming_rules.numbers import compare_numbers, sortable_number

pa = pytest.importorskip("pyarrow", reason="Arrow has no wheel for this machine")

from mrlab.engines.local.bulk import groups, keys  # noqa: E402
from mrlab.engines.local.bulk.arrays import BINARY  # noqa: E402
from mrlab.engines.local.bulk.arrow import ArrowSorter  # noqa: E402
from mrlab.engines.local.bulk.order import string_order  # noqa: E402

seeded = settings(derandomize=True, max_examples=250, deadline=None, database=None)

PIECES = [b"a", b"b", b"0", b"7", b"\t", b":", b"::", b"\0", b"\1", b"\xff", "é".encode(), "😀".encode()]
texts = st.lists(st.sampled_from(PIECES), max_size=7).map(b"".join)
separators = st.sampled_from([b"\t", b":", b"::", b"a:", "é".encode()])
fields = st.builds(
    KeyField, st.integers(0, 3), st.integers(1, 2), st.integers(0, 3), st.integers(0, 2), reverse=st.booleans()
)


def sign(number):
    return (number > 0) - (number < 0)


def order(one, other):
    return (one > other) - (one < other)


@seeded
@given(st.lists(texts, min_size=1), separators, st.integers(1, 3), separators)
def test_cuts_lines_as_one_at_a_time(lines, separator, key_fields, wanted):
    form = LineFormat(separator, key_fields)
    text = b"".join(line + b"\n" for line in lines)
    found_keys, found_lines = groups.from_lines(text, form, wanted)
    assert found_keys.to_pylist() == [key for key, _ in form.pairs(text)]
    assert b"".join(found_lines.to_pylist()) == join_pairs(form.pairs(text), wanted)


@seeded
@given(st.lists(texts, min_size=1, max_size=6), st.none() | st.lists(fields, max_size=2), separators)
def test_routes_keys_as_one_at_a_time(some_keys, partition_fields, separator):
    rules = KeyRules(
        map_output=LineFormat(),
        reducers=1009,
        partitioner="hash" if partition_fields is None else "fields",
        partition_fields=tuple(partition_fields or ()),
        field_separator=separator,
    )
    found = keys.reducers(pa.array([b"sliced off", *some_keys], BINARY)[1:], rules)
    assert found.tolist() == [rules.route(key).reducer for key in some_keys]


def test_routes_keys_that_are_longer_than_the_hash_window():
    rules = KeyRules(map_output=LineFormat(), reducers=1009)
    some_keys = [b"a" * 200_000, b"\xe9" * 300_000, b"b" * 200_000, b""]
    assert keys.reducers(pa.array(some_keys, BINARY), rules).tolist() == [rules.route(key).reducer for key in some_keys]


@seeded
@given(texts, texts, st.lists(fields, min_size=1, max_size=2), separators)
def test_sort_keys_order_text_fields_as_the_comparator(one, other, sort_fields, separator):
    rules = KeyRules(map_output=LineFormat(), reducers=1, sort_fields=tuple(sort_fields), field_separator=separator)
    compare = rules.comparator()
    spans = [field.span(key, separator) for field in sort_fields for key in (one, other)]
    assume(all(span is None or span[0] <= span[1] for span in spans))
    assume(sign(compare(one, other)) == -sign(compare(other, one)))
    assert order(*keys.sort_keys(pa.array([one, other], BINARY), rules).to_pylist()) == sign(compare(one, other))


@seeded
@given(st.lists(st.tuples(st.sampled_from([b"", b"\0" * 7, b"1234567", b"12345678"]), texts).map(b"".join), min_size=1))
def test_orders_strings_as_a_stable_sort_by_bytes(strings):
    found = string_order(pa.array([b"sliced off", *strings], BINARY)[1:])
    assert found.tolist() == sorted(range(len(strings)), key=strings.__getitem__)


def sorted_pairs(sorter, text):
    return [(reducer, list(unbatched(run))) for reducer, run in sorter.sort_lines(text)]


@seeded
@given(st.lists(texts, min_size=1), st.lists(texts), st.sampled_from([b"", b"\t", b"\t1", b":1"]), separators)
def test_lines_that_start_as_tallies_are_sorted_like_any_others(words, others, ending, separator):
    rules = KeyRules(map_output=LineFormat(separator), reducers=3)
    # The first lines, which alone are probed, have one value. The later ones may break that pattern.
    text = b"".join([b"a" + ending + b"\n"] * 1100 + [word + ending + b"\n" for word in words * 2])
    text += b"".join(line + b"\n" for line in others)
    assert sorted_pairs(ArrowSorter(rules, b","), text) == sorted_pairs(PlainSorter(rules), text)


def test_only_lines_with_one_value_are_sorted_as_tallies():
    rules = KeyRules(map_output=LineFormat(), reducers=1)
    text = b"b\t1\na\t1\n" * 1000
    ((_, run),) = groups.sort_tallies(text, rules, b"\t")
    assert run.text(b"\t") == b"a\t1\n" * 1000 + b"b\t1\n" * 1000
    assert groups.sort_tallies(text + b"a\t2\n", rules, b"\t") is None


def test_sorts_more_keys_than_one_digit_of_the_radix_sort_holds():
    rules = KeyRules(map_output=LineFormat(), reducers=1)
    text = b"".join(b"%d\t%d\n" % (number * 7919 % 70_001, number) for number in range(80_000))
    assert sorted_pairs(ArrowSorter(rules, b"\t"), text) == sorted_pairs(PlainSorter(rules), text)


@pytest.mark.parametrize("lines", [0, 3, 5000])
def test_counts_the_lines_of_short_and_long_blocks(lines):
    assert count_lines(b"a\tb\n" * lines + b"unfinished") == lines


def test_sortable_numbers_never_contradict_the_comparator():
    wholes = [sign + digits for sign in ("", "-") for digits in ("0", "00", "1", "7", "007", "10", "19", "100")]
    tails = ["", ".", ".0", ".5", ".50", ".05", ".55", "x", ",000", "e5", " ", "é"]
    numbers = [(whole + tail).encode() for whole in wholes for tail in tails] + [b"abc", b"b", b"+5", b" 5", b".5"]
    for one in numbers:
        for other in numbers:
            expected = sign(compare_numbers(one, (0, len(one)), other, (0, len(other))))
            both_zero = not (one.strip(b"-0")[:1].isdigit() or other.strip(b"-0")[:1].isdigit())
            if expected and not (both_zero and b"-" in one + other):
                assert order(sortable_number(one), sortable_number(other)) == expected, (one, other)


@pytest.mark.parametrize("spelling", [b"1.50", b"01.5", b"1.5"])
def test_equal_numbers_tie_so_that_the_next_field_decides(spelling):
    assert sortable_number(spelling) == sortable_number(b"1.5")
    assert sortable_number(b"-0") == sortable_number(b"0.0") == sortable_number(b"0")


@pytest.mark.parametrize("distinct", [1, 40, 10**9])
@pytest.mark.parametrize("sort_fields", [(), (KeyField(2, last=2, numeric=True, reverse=True), KeyField(1, last=1))])
def test_many_runs_merge_into_one_order_with_or_without_arrow(distinct, sort_fields, tmp_path, monkeypatch):
    monkeypatch.setattr(shuffle, "EXACT_RECORDS", 30)
    monkeypatch.setattr(shuffle, "RUN_BYTES", 8000)
    monkeypatch.setattr(shuffle, "_MERGE_WIDTH", 4)
    monkeypatch.setattr(groups, "BLOCK_BYTES", 700)
    chance = random.Random(distinct)
    numbers = [chance.randrange(distinct) for _ in range(5000)]
    pairs = [(b"k%d\t%d" % (number % 7, number - 20), b"%d" % place) for place, number in enumerate(numbers)]
    rules = KeyRules(map_output=LineFormat(b"\t", 2), reducers=3, sort_fields=sort_fields)

    def shuffled():
        work = shuffle.Shuffle(rules, b",", tmp_path, lambda: None)
        large = work.sort(join_pairs(pairs[start : start + 50], b"\t") for start in range(20, len(pairs), 50))
        small = work.sort([join_pairs(pairs[:20], b"\t")])
        return [list(work.merge(large.get(reducer, []) + small.get(reducer, []))) for reducer in range(3)]

    with_arrow = shuffled()
    monkeypatch.setattr(shuffle, "sorter", lambda rules, _: PlainSorter(rules))
    without_arrow = shuffled()

    compare = rules.comparator()
    for reducer, batches in enumerate(with_arrow):
        merged = list(unbatched(batches))
        assert list(unbatched(without_arrow[reducer])) == merged
        assert Counter(merged) == Counter(pair for pair in pairs if rules.route(pair[0]).reducer == reducer)
        assert all(compare(one[0], other[0]) <= 0 for one, other in pairwise(merged))
        for batch in batches:
            runs = [key for key, _ in groupby(key for key, _ in batch.pairs())]
            assert batch.groups() == (runs[0], runs[-1], len(runs))
            assert batch.text(b",") == join_pairs(batch.pairs(), b",")
