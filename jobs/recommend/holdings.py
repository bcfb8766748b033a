"""Reads `user<TAB>item`. Other columns, such as a rating, are ignored."""

import re
from argparse import ArgumentParser
from collections.abc import Iterator
from functools import partial

from columns import PERSON, column_indexes, refuse_unknown_heading
from input_lines import Heading, WrongLayout, read_table
from table_fields import as_column_name, as_name, split_row

ITEM = re.compile(
    r"(item|product|movie|film|song|track|artist|album|book|game|video|article|course)s?(id|name|title)?"
    r"|iid|title|isbn|asin|sku|(物品|商品|产品|电影|歌曲|图书|课程)(id|名|名称|编号)?"
)


def read_holdings() -> Iterator[tuple[str, str]]:
    parser = ArgumentParser()
    parser.add_argument("--columns", type=column_indexes, default="1,2", metavar="USER,ITEM")
    columns = parser.parse_args().columns
    if len(columns) != 2:
        parser.error("--columns takes two numbers: the user's column and the item's, as in 2,1")
    return read_table(partial(parse_holding, *columns))


def parse_holding(user_column: int, item_column: int, line: str, at_top: bool) -> tuple[str, str]:
    fields = split_row(line)
    check_heading(fields, user_column, item_column)
    if len(fields) <= max(user_column, item_column) or not fields[user_column] or not fields[item_column]:
        raise ValueError(f"expected a user in column {user_column + 1} and an item in column {item_column + 1}")
    if at_top:
        names = ["other"] * (max(user_column, item_column) + 1)
        names[user_column], names[item_column] = "user", "item"
        layout = f"the user in column {user_column + 1} and the item in {item_column + 1}, or as `-- --columns` says"
        others = [field for index, field in enumerate(fields) if index not in (user_column, item_column)]
        refuse_unknown_heading([fields[user_column], fields[item_column], *others], layout, ",".join(names))
    return as_name(fields[user_column]), as_name(fields[item_column])


def check_heading(fields: list[str], user_column: int, item_column: int) -> None:
    names = [as_column_name(field) for field in fields]
    users = [index for index, name in enumerate(names) if PERSON.fullmatch(name)]
    if not users:
        return
    items = [index for index, name in enumerate(names) if ITEM.fullmatch(name)]
    if user_column in users and item_column in items:
        raise Heading
    if items and not any(name.isdecimal() for name in names):
        # In `movieId,name,userId`, the bare `name` is more likely the item's than the user's.
        user = next((index for index in users if names[index] != "name"), users[0])
        raise WrongLayout(
            f"this heading has the user in column {user + 1} and the item in column {items[0] + 1}. "
            f"Add `-- --columns {user + 1},{items[0] + 1}` to the end of the command"
        )
