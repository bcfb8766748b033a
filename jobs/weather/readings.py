"""Parses a reading such as `1949-10-01,14:21:02,34c`."""

import re
from datetime import date
from decimal import Decimal
from functools import lru_cache

from input_lines import skip_without_digits
from table_fields import split_fields

DATE = re.compile(r"(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?")
TIME = re.compile(r"([01]?\d|2[0-4])[:：][0-5]?\d([:：][0-6]?\d(\.\d+)?)?( ?[AP]M)?", re.IGNORECASE)
TEMPERATURE = re.compile(r"([+-]?(?:\d+|\d*[.,]\d+)) ?(?:℃|°? ?C?)", re.IGNORECASE)
DECIMAL_COMMA = re.compile(r"([;\t] *[+−-]?\d+),(?=\d)")  # It finds the comma in 14:21:02;34,5.


def parse_reading(line: str) -> tuple[date, str]:
    skip_without_digits(line)
    fields = [field for field in split_fields(DECIMAL_COMMA.sub(r"\1.", line)) if field]
    if len(fields) == 2:  # The date and the time may share a field.
        fields[:1] = re.split("[ T]", fields[0], maxsplit=1)
    if len(fields) != 3 or not TIME.fullmatch(fields[1]):
        raise ValueError("expected a date, a time and a temperature, as in 1949-10-01,14:21:02,34c")
    return parse_date(fields[0]), parse_temperature(fields[2])


@lru_cache(maxsize=1000)  # Many readings have the same date or temperature.
def parse_date(field: str) -> date:
    match = DATE.fullmatch(field)
    if not match:
        raise ValueError("write the date as year-month-day, since day and month can be mistaken in other orders")
    try:
        return date(*map(int, match.groups()))
    except ValueError:
        raise ValueError(f"the calendar has no {field}") from None


@lru_cache(maxsize=1000)
def parse_temperature(field: str) -> str:
    """Gives each value one spelling, since Hadoop compares characters: +034.0 becomes 34, and -0 becomes 0."""
    match = TEMPERATURE.fullmatch(field.replace("−", "-"))
    if not match:
        raise ValueError(f"{field!r} is not a temperature in Celsius, such as 34, 34c or -3.5℃")
    degrees = Decimal(match[1].replace(",", "."))
    return f"{degrees.normalize():f}" if degrees else "0"
