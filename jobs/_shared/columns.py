"""Tells a heading from a row of data, and reads the column numbers in a job's arguments."""

import re
from argparse import ArgumentTypeError

from input_lines import WrongLayout
from table_fields import as_column_name

# Each pattern is matched against a whole field, as `as_column_name` writes it.
PERSON = re.compile(
    r"(person|user|customer|client|buyer|member|student|pupil|employee|player|account|listener|viewer|reader|reviewer)"
    r"(id|name)?|uid|name|姓名|名字|学号|(用户|客户|顾客|会员|学生|员工)(id|名|姓名|编号)?"
)
DETAIL = re.compile(
    r"rating|score|weight|count|plays|quantity|amount|price|date|time|timestamp|评分|权重|数量|金额|日期|时间"
)
# This one is matched against the field as it is written, where `userId` differs from `David`.
ID_COLUMN = re.compile(r"(?i:id|\D+[^a-z\d]id)|\D*[a-z]I[dD]")


def are_numbered(columns: list[str]) -> bool:
    """True for one word that is counted from 1, as in `classmate1`, `classmate2`."""
    if len(columns) < 2:
        return False
    word = columns[0].removesuffix("1")
    return word.isalpha() and columns == [f"{word}{number}" for number in range(1, len(columns) + 1)]


def refuse_unknown_heading(
    fields: list[str], layout: str, known_heading: str, known_names: re.Pattern[str] = PERSON
) -> None:
    """Stops at a file's first row if it may be a heading, since reading it as data and skipping it are both guesses."""
    first, *others = (as_column_name(field) for field in fields)
    if any(column.isdecimal() for column in (first, *others)):
        return
    if not first and others:
        raise WrongLayout(
            "the first column has no name, so it may hold row numbers. "
            f"Save the table without them (in pandas, with index=False). The columns must be {layout}"
        )
    if (
        any(PERSON.fullmatch(column) for column in (first, *others[:1]))
        or len([column for column in (first, *others) if column.isalpha() and known_names.fullmatch(column)]) >= 2
        or any(ID_COLUMN.fullmatch(field) for field in fields)
        or any(DETAIL.fullmatch(column) for column in others[1:])
        or (first.isalpha() and are_numbered([column for column in others if column]))
    ):
        raise WrongLayout(
            f"this may be a heading, but the job does not know its names. The columns must be {layout}. "
            f"If they are, replace the heading with `{known_heading}`. If the line is data, put that heading above it"
        )


def column_index(text: str) -> int:
    """People count columns from 1, and Python counts from 0."""
    if not text.strip().isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"{text!r} is not a column's number. The first column is 1")
    return int(text) - 1


def column_indexes(text: str) -> list[int]:
    indexes = [column_index(number) for number in text.split(",")]
    if len(set(indexes)) < len(indexes):
        raise ArgumentTypeError(f"{text!r} names a column twice")
    return indexes
