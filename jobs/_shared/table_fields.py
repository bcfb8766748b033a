"""Splits a line of a table into fields. The csv module takes only one separator, and people mix several."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache

from input_lines import WrongLayout

SEPARATORS = ",;，\t"
QUOTED = r'"[^"]*(?:""[^"]*)*"'
# This also matches a field whose quotation mark is still open at the end of the line.
QUOTED_FIELD = re.compile(rf'(?<![^\s{SEPARATORS}:：])"[^"]*(?:""[^"]*)*"?')
CONTROL = re.compile(r"[\x00-\x1f]")
FILLER = re.compile(r"[\s_#.-]")


def split_fields(line: str, separators: str = SEPARATORS) -> Iterator[str]:
    """Yields each field without its quotes and the spaces around it."""
    for field in _field_pattern(separators).findall(line + separators[0]):
        yield unquote(field.strip())


def split_row(line: str) -> list[str]:
    """Splits at one kind of separator, so that a title such as `Hello, World` stays whole between tabs."""
    bare = outside_quotes(line)
    if "\t" not in bare.rstrip() and (first := re.search("[,;，]", bare)):
        return list(split_fields(line, first[0]))
    return list(split_fields(line, "\t"))


def outside_quotes(line: str) -> str:
    """Empties the quoted fields, so that the separators that remain are real ones."""
    return QUOTED_FIELD.sub('""', line) if '"' in line else line


def unquote(field: str) -> str:
    if not field.startswith('"'):
        return field
    if re.fullmatch(QUOTED, field):
        return field[1:-1].replace('""', '"').strip()
    if re.fullmatch(QUOTED, field + '"'):
        raise WrongLayout(
            "a quotation mark is not closed. Close it, or if the field goes on in the next line, join the lines: "
            "a mapper may get one of them without the other"
        )
    return field


def as_name(field: str) -> str:
    if CONTROL.search(field):
        raise ValueError(f"the field {field!r} holds a tab or a control character")
    # An é can be saved as one character or as two, and is the same name either way.
    return unicodedata.normalize("NFC", field)


def as_column_name(field: str) -> str:
    """Turns `User ID`, `user_id` and `userId` into `userid`."""
    return FILLER.sub("", field).lower()


@cache
def _field_pattern(separators: str) -> re.Pattern[str]:
    padding = rf"[^\S\t{separators}]*"
    return re.compile(rf"({padding}{QUOTED}{padding}|[^{separators}]*)[{separators}]")
