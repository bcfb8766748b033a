import pytest

from mrlab.course.assignment import Criterion
from mrlab.course.comparison import Comparer


def rows(text):
    return [row.replace(" ", "\t").encode() for row in text.split("|")]


@pytest.mark.parametrize(
    ("expected", "result", "is_right"),
    [
        ("a 2.67|b 3.00", "b 3|a 2.68", True),
        ("a 2.67", "a 2.6666666", True),
        ("a 2.67", "a 2.69", False),
        ("a 2.67|b 2.5", "a 2.67|b 2.6", False),
        ("a -0.00", "a 0.00", True),
        ("a 0.3333333333333333", "a 0.33333334", True),
        ("a 1234567.89", "a 1234567.9", True),
        ("a 3|b 1.5", "a 3.0|b 1.5", True),
        ("a 3|b 1.5", "a 3.01|b 1.5", False),
        ("a 100000000", "a 100000001", False),
        ("007 1", "7 1", False),
        ("a ", "a", True),
        ("a 1|a 1", "a 1", False),
        ("a 1.00", "a nan", False),
    ],
)
def test_rounding_costs_nothing_and_whole_numbers_are_exact(expected, result, is_right):
    assert (Comparer(None, rows(expected)).values(rows(expected), rows(result)) is None) == is_right


def test_an_assignment_can_ask_for_fewer_places():
    assert Comparer(1, rows("a 2.6667")).values(rows("a 2.6667"), rows("a 2.7")) is None


@pytest.mark.parametrize(
    ("keys", "expected", "result", "is_in_order"),
    [
        ({"by": [2]}, ["a 9|b 5|c 5"], ["a 9|c 5|b 5"], True),
        ({"by": [2]}, ["a 9|b 5|c 5"], ["b 5|a 9|c 5"], False),
        ({}, ["a 9|b 5|c 5"], ["a 9|c 5|b 5"], False),
        ({"by": [2]}, ["a 2.68|b 2.67"], ["b 2.675|a 2.674"], True),
        ({}, ["a|b|c"], ["a|c", "b"], False),
        ({}, ["a|b|c"], ["a", "b|c"], True),
        ({"within": "part"}, ["a|b|c"], ["a|c", "b"], True),
        ({"within": "part"}, ["a|b|c"], ["c|a", "b"], False),
        ({"within": "part"}, ["b|d", "a|c"], ["a|b|c|d"], True),
        ({"within": "part"}, ["b|d", "a|c"], ["a|d|c|b"], False),
    ],
)
def test_only_the_order_that_is_defined_counts(keys, expected, result, is_in_order):
    order, expected, result = Criterion(kind="order", marks=1, **keys), [*map(rows, expected)], [*map(rows, result)]
    assert Comparer(None, expected[0]).is_in_order(order, expected, result) == is_in_order
