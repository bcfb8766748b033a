import pytest

from mrlab.checking.compare import Difference, compare, may_be_noise


def rows(text):
    return text.encode().split(b"|")


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("a\t1|b\t2", "b\t2|a\t1"),
        ("a\t0.30000000000000004", "a\t0.3"),
        ("a\t3.0", "a\t2.9999999999999996"),
        ("a\t0.0", "a\t-5.551115123125783e-17"),
        ("a\t0.09999999997671694", "a\t0.1"),
        ('"k"\t{"mean": 0.15000000000000002, "n": 2}', '"k"\t{"mean": 0.15, "n": 2}'),
        ("0.30000000000000004\tb|0.3\ta", "0.3\tb|0.30000000000000004\ta"),
        ("|".join(f"{n}\t{n / 10}" for n in range(50)), "|".join(f"{n}\t{n * 0.1}" for n in range(49, -1, -1))),
    ],
)
def test_row_order_and_floating_point_noise_are_no_difference(one, other):
    assert compare(rows(one), rows(other), ordered=False) is None


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("a\t2.5", "a\t2.6"),
        ("a\t100000000000000001", "a\t100000000000000002"),
        ("a\t1700000000.123456", "a\t1700000001.123456"),
        ("a\t007", "a\t7"),
        ("10.0.0.1", "10.00.0.1"),
        ("a\t1e-12", "a\t2e-12"),
        ("a\t0.3", "b\t0.3"),
    ],
)
def test_other_numbers_differ(one, other):
    assert compare(rows(one), rows(other), ordered=False) == Difference((0,), (0,))


def test_a_repeated_row_counts():
    assert compare(rows("a|a|b"), rows("a|b|b|c"), ordered=False) == Difference((1,), (2, 3))


def test_order_counts_only_when_asked_for():
    assert compare(rows("a|b|c"), rows("a|c|b"), ordered=True) == Difference((1, 2), (1, 2), order_only=True)


def test_the_last_digit_is_one_of_a_decimal():
    assert may_be_noise(b"2.69", b"2.7")
    assert not may_be_noise(b"2.68", b"2.7")
    assert not may_be_noise(b"2", b"3")
