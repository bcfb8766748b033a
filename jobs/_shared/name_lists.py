"""Parses a graph's adjacency lists. Each line is a name and then its neighbours, as in `A,B,C` or `A:B,C`."""

import re
from argparse import ArgumentParser, Namespace

from columns import PERSON, are_numbered, refuse_unknown_heading
from input_lines import Heading, WrongLayout, skip_comment
from table_fields import QUOTED, SEPARATORS, as_column_name, as_name, outside_quotes, split_fields

SEPARATOR_NAMES = {"comma": ",", "semicolon": ";", "tab": "\t"}

# An arrow or a colon may end the first name. The colon in `http://` does not.
ARROW_FORM = re.compile(rf' *({QUOTED}|[^{SEPARATORS}" ][^{SEPARATORS}]*?)\s*(?:->|=>|→)(.*)')
COLON_FORM = re.compile(rf' *({QUOTED}|[^{SEPARATORS}" :：][^{SEPARATORS}:：]*?|\w+://\S+(?=:\s)) *[:：](?!//)(.*)')
COLON = re.compile(r"[:：](?!//)")
# Numbers, single letters, names such as `n12`, and web addresses hold no spaces, so a space between them separates.
IDENTIFIER = re.compile(r"[A-Za-z]|[A-Za-z_]*\d+|\w+://\S+")
BRACKETED_LIST = re.compile(r"""(?:^|[\s,;:"])[\[{].*[,;'"].*[\]}]"?\s*$""")
LIST_IN_ONE_FIELD = re.compile(r"[,，]\S|,.*,")

FIRST_COLUMN = re.compile(
    rf"{PERSON.pattern}|id1?|(from|source|src)(node|page|url|user)?(id)?|(node|vertex|page|url)(id|name)?"
    r"|网页|页面|节点|起点"
)
OTHER_COLUMN = re.compile(
    r"(friend|classmate|colleague|contact|neighbou?r|follower|(out)?link)s?(id|ids|name|names|list|to)?\d*"
    r"|id2|(to|target|dst|dest|destination)(node|page|url|user)?(id)?|(好友|朋友|同学|同事|链接|终点)(id|列表)?\d*|…"
)
ANY_COLUMN = re.compile(f"{FIRST_COLUMN.pattern}|{OTHER_COLUMN.pattern}")


def add_list_options(parser: ArgumentParser) -> None:
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--spaces", action="store_true", help="spaces separate names too")
    choice.add_argument("--separator", choices=SEPARATOR_NAMES, help="nothing but this separates names")


class ListParser:
    def __init__(self, options: Namespace, layout: str, known_heading: str) -> None:
        """`layout` and `known_heading` describe the job's columns in messages."""
        self.spaces: bool = options.spaces
        self.separator = SEPARATOR_NAMES.get(options.separator)
        self.layout = layout
        self.known_heading = known_heading
        self.colon_line = self.plain_line = ""

    def parse(self, line: str, at_top: bool) -> tuple[str, list[str]]:
        skip_comment(line)
        colon_form = None if self.separator else match_colon_form(line)
        fields = self.split(line, colon_form)
        first, *others = map(as_name, fields)
        others = [name for name in others if name]
        if is_heading(first, others):
            raise Heading
        if at_top and others:
            refuse_unknown_heading([first, *others], self.layout, self.known_heading, ANY_COLUMN)
        if not first:
            raise ValueError(f"the first field is empty. The columns must be {self.layout}")
        if not self.separator:
            refuse_packed_list(line, others)
            self.refuse_mixed_forms(line, others, is_colon_form=colon_form is not None)
        return first, others

    def split(self, line: str, colon_form: re.Match[str] | None) -> list[str]:
        if self.separator:
            return list(split_fields(line, self.separator))
        form = colon_form or ARROW_FORM.fullmatch(line)
        if form:
            line = f"{form[1]},{form[2].lstrip()}"
        if self.spaces or (" " in line and all(map(IDENTIFIER.fullmatch, re.findall(rf"[^ {SEPARATORS}]+", line)))):
            return list(split_fields(line.lstrip(" "), SEPARATORS + " "))
        if form and " " not in form[1].strip() and is_several_words(form[2]):
            raise WrongLayout(
                f"{form[2].strip()!r} may be one name or several. Quote it if it is one, or run with `-- --spaces`"
            )
        return list(split_fields(line))

    def refuse_mixed_forms(self, line: str, others: list[str], *, is_colon_form: bool) -> None:
        """In a file whose other lines have no colon after the first name, `a:b` may well be one name."""
        if is_colon_form:
            self.colon_line = line
        elif others:
            self.plain_line = line
        if self.colon_line and self.plain_line:
            raise WrongLayout(
                f"the colon in {self.colon_line[:80]!r} may be part of a name, since {self.plain_line[:80]!r} has "
                "another form. If it is, quote the name or run with `-- --separator comma` (or semicolon, or tab). "
                "Otherwise write all lines in one form"
            )


def match_colon_form(line: str) -> re.Match[str] | None:
    """Where a line has several colons, as `user:1,user:2` has, they are parts of the names."""
    return COLON_FORM.fullmatch(line) if len(COLON.findall(outside_quotes(line))) == 1 else None


def is_several_words(text: str) -> bool:
    """True if spaces or bars divide the text, and none of the usual separators does."""
    bare = outside_quotes(text).strip()
    return bool(re.search(r"[ |]", bare)) and not re.search(f"[{SEPARATORS}]", bare)


def is_heading(first: str, others: list[str]) -> bool:
    if not others or not FIRST_COLUMN.fullmatch(as_column_name(first)):
        return False
    columns = [column for column in map(as_column_name, others) if column]
    return all(map(OTHER_COLUMN.fullmatch, columns)) or are_numbered(columns)


def refuse_packed_list(line: str, others: list[str]) -> None:
    """A spreadsheet or a program may save a whole list as one value, which would pass for a name."""
    if BRACKETED_LIST.search(line):
        raise WrongLayout("the list is in brackets. Write the names alone, as in A,B,C")
    if len(others) == 1 and LIST_IN_ONE_FIELD.search(others[0]):
        raise WrongLayout(
            f"{others[0][:80]!r} may be one name or a list. Remove the quotation marks around lists, "
            "or run with `-- --separator comma` (or semicolon, or tab) if it is one name"
        )
