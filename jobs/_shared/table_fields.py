"""Splits a line of a table into fields. The csv module takes one separator, and people mix several."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache

SEPARATORS = ",;，\t"
QUOTED = r'"[^"]*(?:""[^"]*)*"'
CONTROL = re.compile(r"[\x00-\x1f]")
FILLER = re.compile(r"[\s_#-]")


def split_fields(line: str, separators: str = SEPARATORS) -> Iterator[str]:
    """Gives each field without its quotes and the spaces around it."""
    for field in _field_pattern(separators).findall(line + separators[0]):
        yield unquote(field.strip())


def unquote(field: str) -> str:
    if not field.startswith('"'):
        return field
    if re.fullmatch(QUOTED, field):
        return field[1:-1].replace('""', '"').strip()
    if field.count('"') % 2:
        raise ValueError("a quotation mark is not closed")
    return field


def as_name(field: str) -> str:
    if CONTROL.search(field):
        raise ValueError(f"the name {field!r} holds a tab or a control character")
    # An é can be saved as one character or as two, and is the same name either way.
    return unicodedata.normalize("NFC", field)


def as_column_name(field: str) -> str:
    """`User ID`, `user_id` and `userId` all become `userid`."""
    return FILLER.sub("", field).lower()


@cache
def _field_pattern(separators: str) -> re.Pattern[str]:
    return re.compile(rf"([^\S\t]*{QUOTED}[^\S\t]*|[^{separators}]*)[{separators}]")
