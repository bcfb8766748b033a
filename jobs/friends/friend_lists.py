"""Parses a line such as `tom,hello,hadoop,cat`: a person, then their friends."""

import re

from input_lines import Skip
from table_fields import as_column_name, as_name, split_fields

PERSON_COLUMN = re.compile(r"(person|user)(id|name)?|name|id|姓名|名字|用户(id|名)?")
FRIEND_COLUMN = re.compile(r"friends?(id|ids|name|names|list)?\d*|(好友|朋友)(id|列表)?\d*|\.\.\.|…")


def parse_friend_list(line: str) -> tuple[str, list[str]]:
    person, *others = map(as_name, split_fields(line))
    friends = [name for name in others if name and name != person]
    if not person:
        raise ValueError("the first field, the person, is empty")
    if not friends:
        raise Skip("it lists no friend")
    if PERSON_COLUMN.fullmatch(as_column_name(person)) and all(
        FRIEND_COLUMN.fullmatch(as_column_name(name)) for name in friends
    ):
        raise Skip("these are column names")
    return person, friends
