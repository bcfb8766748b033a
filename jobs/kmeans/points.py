"""Reads points such as `5.1,3.5`. A field of text, such as a name, is no coordinate and is left out."""

import re
import unicodedata
from collections.abc import Iterator
from functools import partial

from columns import ID_COLUMN
from input_lines import Skip, WrongLayout, read_rows, skip_comment
from options import read_options
from table_fields import SEPARATORS, as_column_name, outside_quotes, split_fields, split_row

Point = tuple[float, ...]

NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|\.\d+)([eE][+-]?\d+)?")
THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
# Such a field was meant as a number, so leaving it out like a name would move the point.
NOT_A_NAME = re.compile(r"\W*\d.*|\W*(nan?|n/a|null|none|inf|infinity)?", re.IGNORECASE)
NOT_A_COORDINATE = re.compile(r"|index|no|row|label|class|cluster|target|unnamed:0|编号|序号|类别|标签")
TOTALS = re.compile(r"(grand|sub)?totals?:?|sum|mean|average|合计|总计|平均值?")
LARGEST = 1e150  # The square of a larger number does not fit in a float.


def read_points(*, report_skips: bool = True) -> Iterator[Point]:
    return read_rows(partial(parse_point, read_options().columns), report_skips=report_skips)


def parse_point(columns: list[int] | None, line: str) -> Point:
    skip_comment(line)
    fields = split_point(line)
    if not any(re.match(r"\W*\d", field) for field in fields):
        if not columns:
            check_heading(fields)
        raise Skip("it has no number")
    if TOTALS.fullmatch(as_column_name(fields[0])):
        raise ValueError("this looks like a row of totals, which is no point. Remove it")
    if not columns:
        chosen = [field for field in fields if NOT_A_NAME.fullmatch(field)]
    elif max(columns) < len(fields):
        chosen = [fields[column] for column in columns]
    else:
        raise ValueError(f"it has no column {max(columns) + 1}")
    if "\t" in line and any("," in field for field in chosen):
        raise ValueError("between tabs, 1,5 may be one number or two. Write a decimal point, or use one separator")
    return tuple(map(parse_number, chosen))


def split_point(line: str) -> list[str]:
    line = line.strip(" ")
    if line[0] + line[-1] in ("()", "[]"):
        line = line[1:-1]
    bare = outside_quotes(line).rstrip()
    if not re.search(f"[{SEPARATORS}]", bare):
        return [field for field in split_fields(line.rstrip(), " ") if field]
    # A table that has decimal commas has semicolons between its fields.
    fields = list(split_fields(line, ";")) if ";" in bare else split_row(line)
    while fields and not fields[-1]:
        fields.pop()
    return fields


def parse_number(field: str) -> float:
    field = unicodedata.normalize("NFKC", field).replace("−", "-")  # NFKC turns full-width digits into plain ones.
    if not NUMBER.fullmatch(field):
        raise ValueError(f"{field!r} is not a number. Correct it, or choose the coordinates with `-- --columns 2,3`")
    if THOUSANDS.fullmatch(field):
        raise ValueError(f"the comma in {field} may mark decimals or thousands. Write a decimal point, or no comma")
    number = float(field.replace(",", "."))
    if abs(number) > LARGEST:
        raise ValueError(f"{field} is too large")
    return number + 0.0  # This turns -0.0 into 0.0, so that each point has one spelling.


def check_heading(fields: list[str]) -> None:
    """Stops at a column such as `id`, whose numbers would pass for coordinates."""
    extra = [
        field for field in fields if ID_COLUMN.fullmatch(field) or NOT_A_COORDINATE.fullmatch(as_column_name(field))
    ]
    others = [str(number) for number, field in enumerate(fields, 1) if field not in extra]
    if extra and others:
        raise WrongLayout(
            f"column {fields.index(extra[0]) + 1} of this heading does not look like a coordinate. "
            f"Choose the coordinates at the end of the command, as in `-- --columns {','.join(others)}`"
        )
