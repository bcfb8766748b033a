"""Implements KeyFieldBasedComparator's -n, which compares characters and never parses a number."""

import re

_DIGITS = b"0123456789"
_MINUS, _POINT = b"-."
# Java's bytes are signed. With this bit flipped, they are in Java's order.
_SIGN = 0x80
# A number is not zero if a digit from 1 to 9 follows its leading zeros, or a point and more zeros.
_NOT_ZERO = re.compile(rb"0*(?:\.0*)?[1-9]")
_MORE_THAN_ZEROS = re.compile(rb"0*[1-9]")
_PARTS = re.compile(rb"(-?)0*([0-9]*)(?:\.([0-9]*)|(.))?", re.DOTALL)
_INVERTED = bytes(range(255, -1, -1))


def sortable_number(text: bytes) -> bytes:
    """Returns bytes that sort as `compare_numbers` does where it is consistent. No result is a prefix of another."""
    match = _PARTS.match(text)
    assert match
    minus, whole, fraction, stray = match.groups()
    if minus and not _NOT_ZERO.match(text, 1):
        return sortable_number(b"0")
    # Equal whole parts are told apart by the byte after them, or else by the very first byte.
    if fraction is None:
        rest = b"\0" + bytes([(stray or text or b"0")[0] ^ _SIGN])
    elif fraction.strip(b"0"):
        rest = fraction.rstrip(b"0") + b"\0"
    else:
        rest = b"\0" + bytes([(minus or whole or b"0")[0] ^ _SIGN])
    magnitude = len(whole).to_bytes(4) + whole + rest
    return b"\1" + magnitude.translate(_INVERTED) if minus else b"\2" + magnitude


def compare_numbers(left: bytes, here: tuple[int, int], right: bytes, there: tuple[int, int]) -> int:
    """Compares a span of each key. An empty span is judged by the byte that follows it."""
    one, other = left[here[0] : here[1]], right[there[0] : there[1]]
    lead, other_lead = left[here[0]], right[there[0]]
    if lead == other_lead == _MINUS:
        return -_compare_unsigned(one[1:], lead, other[1:], other_lead)
    if lead == _MINUS:
        return -1 if _NOT_ZERO.match(one, 1) or _NOT_ZERO.match(other) else 0
    if other_lead == _MINUS:
        return 1 if _NOT_ZERO.match(other, 1) or _NOT_ZERO.match(one) else 0
    return _compare_unsigned(one, lead, other, other_lead)


def _compare_unsigned(one: bytes, lead: int, other: bytes, other_lead: int) -> int:
    one, other = one.lstrip(b"0"), other.lstrip(b"0")
    same = _common_length(one, other, _DIGITS)
    one, other = one[same:], other[same:]
    # Where a number has no more digits, Hadoop compares its first byte instead. That is why 007 sorts before 7.
    byte, other_byte = one[0] if one else lead, other[0] if other else other_lead
    digits, other_digits = len(one) - len(one.lstrip(_DIGITS)), len(other) - len(other.lstrip(_DIGITS))
    if (byte == _POINT and not other_digits) or (other_byte == _POINT and not digits):
        return _compare_fractions(one, other)
    return digits - other_digits or (byte ^ _SIGN) - (other_byte ^ _SIGN)


def _compare_fractions(one: bytes, other: bytes) -> int:
    if not one:
        return -_above_zero(other[1:])
    if not other:
        return _above_zero(one[1:])
    if one[0] != other[0]:
        return _above_zero(one[1:]) if one[0] == _POINT else -_above_zero(other[1:])
    same = _common_length(one, other, None)
    one, other = one[same:], other[same:]
    if not one or not other:
        return _above_zero(one) - _above_zero(other)
    if one[0] in _DIGITS and other[0] in _DIGITS:
        return one[0] - other[0]
    if one[0] in _DIGITS:
        return 1
    return -1 if other[0] in _DIGITS else 0


def _above_zero(fraction: bytes) -> int:
    return 1 if _MORE_THAN_ZEROS.match(fraction) else 0


def _common_length(one: bytes, other: bytes, allowed: bytes | None) -> int:
    for index, (byte, other_byte) in enumerate(zip(one, other, strict=False)):
        if byte != other_byte or (allowed and byte not in allowed):
            return index
    return min(len(one), len(other))
