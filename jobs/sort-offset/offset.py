"""Hadoop sorts keys as text, where "10" comes before "9". Unsigned numbers of equal width sort correctly."""

DIGITS = 20  # This is enough for any 64-bit integer.
OFFSET: int = 10**DIGITS


def encode(number: int) -> str:
    if abs(number) >= OFFSET:
        raise ValueError(f"the number has more than {DIGITS} digits, which only sort-numeric and sort-buckets take")
    return str(number + OFFSET).zfill(DIGITS + 1)


def decode(key: str) -> int:
    return int(key) - OFFSET
