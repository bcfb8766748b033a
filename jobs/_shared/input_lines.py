"""Reads a mapper's input so that no row vanishes silently: a line is read, or skipped and counted, or fails the job."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from typing import TypeVar

Row = TypeVar("Row")

BLANK = re.compile(r'[\s,;，"]*')  # a spreadsheet saves an empty row as bare separators
SKIPS_SHOWN = 10


class Skip(Exception):
    """A parser raises this for a line that holds no data, such as a heading. It raises ValueError for a bad line."""


def read_rows(parse: Callable[[str], Row], *, report_skips: bool = True) -> Iterator[Row]:
    # Hadoop gives a task its settings as environment variables. A pipe has none.
    file = os.environ.get("mapreduce_map_input_file", "the input").rpartition("/")[2]  # noqa: SIM112
    skipped = 0
    for raw_line in sys.stdin:
        line = raw_line.rstrip("\r\n").removeprefix("\ufeff")  # files joined by `cat` keep their byte-order marks
        if BLANK.fullmatch(line):
            continue
        try:
            yield parse(line)
        except Skip as reason:
            skipped += 1
            if report_skips and skipped <= SKIPS_SHOWN:
                print(f"{file}: skipped {line[:200]!r}: {reason}", file=sys.stderr)
        except ValueError as reason:
            sys.exit(f"{file}: cannot read {line[:200]!r}: {reason}. If it is a heading, drop it with --skip-lines N.")
    if report_skips and skipped:
        # Hadoop adds up the tasks' lines of this form, and shows the sum among the job's counters.
        print(f"reporter:counter:Input,Skipped lines,{skipped}", file=sys.stderr)


def skip_without_digits(line: str) -> None:
    if not re.search(r"\d", line):
        raise Skip("it has no digit")
