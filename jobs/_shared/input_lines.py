"""Reads a mapper's input. Each line is parsed, or skipped and counted, or fails the job, so none is lost in silence."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from typing import TypeVar

Row = TypeVar("Row")

# A spreadsheet saves an empty row as bare separators, and may name its separator in a line such as `sep=;`.
# A table that is copied from Markdown may have a fence around it.
BLANK = re.compile(r'(?:[\s,;，]|"\s*")*|sep=.|```\w*')
SKIPS_SHOWN = 10


class Skip(Exception):
    """A parser raises this for a line that holds no data. It raises ValueError for a bad line."""


class Heading(Skip):
    """The line names the columns, and they are the ones that the job expects."""

    def __init__(self) -> None:
        super().__init__("these are column names")


class WrongLayout(ValueError):
    """The line shows that the rest of the file would be misread too, so dropping the line is no fix."""


def read_rows(parse: Callable[[str], Row], *, report_skips: bool = True) -> Iterator[Row]:
    """Yields `parse(line)` for each line of standard input."""
    return read_table(lambda line, _at_top: parse(line), report_skips=report_skips)


def read_table(parse: Callable[[str, bool], Row], *, report_skips: bool = True) -> Iterator[Row]:
    """Yields `parse(line, at_top)`. `at_top` is true until the file has had a heading or a row of data."""
    # Hadoop gives a task its settings as environment variables. A pipe has none.
    file = os.environ.get("mapreduce_map_input_file", "the input").rpartition("/")[2]  # noqa: SIM112
    at_top = os.environ.get("mapreduce_map_input_start", "0") == "0"  # noqa: SIM112
    skipped = 0
    for raw_line in sys.stdin:
        line = raw_line.rstrip("\r\n").removeprefix("\ufeff")  # Files joined by `cat` keep their byte-order marks.
        if BLANK.fullmatch(line):
            continue
        try:
            yield parse(line, at_top)
            at_top = False
        except Skip as reason:
            if isinstance(reason, Heading):
                at_top = False
            skipped += 1
            if report_skips and skipped <= SKIPS_SHOWN:
                print(f"{file}: skipped {line[:200]!r}: {reason}", file=sys.stderr)
        except ValueError as reason:
            message = f"{file}: cannot read {line[:200]!r}: {reason}."
            if at_top and not isinstance(reason, WrongLayout):
                message += " If it is a title or a heading, drop it with --skip-lines N."
            sys.exit(message)
    if report_skips and skipped:
        # Hadoop adds up the tasks' lines of this form, and shows the sum among the job's counters.
        print(f"reporter:counter:Input,Skipped lines,{skipped}", file=sys.stderr)


def skip_comment(line: str) -> None:
    if line == "#" or line.startswith("# "):
        raise Skip("it is a comment")


def skip_without_digits(line: str) -> None:
    if not re.search(r"\d", line):
        raise Skip("it has no digit")
