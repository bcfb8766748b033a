"""Parses the input of the sorts: an integer, whitespace, and text."""

import re

from input_lines import skip_without_digits
from table_fields import split_row, unquote

LINE = re.compile(
    r"""
    (?P<quote>"?) (?P<number>[+-]?\d+) (?:\.00?)? (?P=quote)  # A spreadsheet may write 12 as 12.0.
    (?: (?: \s | ; | [,，](?!\d) ) (?P<text>.*) )?            # 1,5 and 1,000 may each be one number.
    """,
    re.VERBOSE,
)


def parse_numbered(line: str) -> tuple[int, str]:
    skip_without_digits(line)
    match = LINE.fullmatch(line.strip())
    if not match:
        raise ValueError("expected an integer, whitespace and text")
    text = (match["text"] or "").strip()
    # The text may be several columns of a table, and a record that spans lines may begin in any of them.
    split_row(line)
    return int(match["number"]), unquote(text)
