"""Parses `user<TAB>item`. Further columns, such as a rating, are ignored."""

import re
from itertools import islice

from input_lines import Skip
from table_fields import QUOTED, as_column_name, as_name, split_fields

USER_COLUMN = re.compile(r"(user|customer|person)(id|name)?|uid|name|用户(id|名)?|姓名")
ITEM_COLUMN = re.compile(r"(item|product|movie|song|book)s?(id|name)?|iid|title|(物品|商品|电影|歌曲)(id|名|名称)?")
FIRST_SEPARATOR = re.compile(rf"(?:\s*{QUOTED})?[^,;，]*([,;，])")


def parse_holding(line: str) -> tuple[str, str]:
    # A line has one separator, so that a title such as "Hello, World" stays whole.
    found = FIRST_SEPARATOR.match(line) if "\t" not in line.rstrip() else None
    separator = found[1] if found else "\t"
    skip_column_names([as_column_name(field).strip('"') for field in line.split(separator)])
    names = [as_name(field) for field in islice(split_fields(line, separator), 2)]
    if len(names) < 2 or not all(names):
        raise ValueError("expected a user, a tab and an item")
    return names[0], names[1]


def skip_column_names(columns: list[str]) -> None:
    users = [place for place, column in enumerate(columns) if USER_COLUMN.fullmatch(column)]
    items = [place for place, column in enumerate(columns) if ITEM_COLUMN.fullmatch(column)]
    if 0 in users and 1 in items:
        raise Skip("these are column names")
    if users and items:
        raise ValueError("the user must be the first column, and the item the second")
