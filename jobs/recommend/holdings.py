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
    separator = FIRST_SEPARATOR.match(line) if "\t" not in line.rstrip() else None
    names = [as_name(field) for field in islice(split_fields(line, separator[1] if separator else "\t"), 2)]
    if len(names) < 2 or not all(names):
        raise ValueError("expected a user, a tab and an item")
    user, item = names
    if USER_COLUMN.fullmatch(as_column_name(user)) and ITEM_COLUMN.fullmatch(as_column_name(item)):
        raise Skip("these are column names")
    return user, item
