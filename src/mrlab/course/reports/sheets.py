"""Writes grades.csv and Canvas's CSV."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence

from mrlab.course.reports.gradebook import Gradebook, as_number

# Where the decimal mark is a comma, Excel starts a new cell after a semicolon.
_START_OF_FORMULA = re.compile(r"(?:^|(?<=[;\t\r\n]))(?=[\s\"]*[=+\-@＝＋－＠])")
# Excel drops a number's leading zeros, rounds a long one, and reads 3-1, MAR1 and 2e5 as a date or a number.
_CHANGED_BY_EXCEL = re.compile(
    r"0\d+|\d{12,}|(?=.*\D)[\d.,:/%() -]*\d[\d.,:/%() -]*|\d[\d.]*e[+-]?\d+|true|false"
    r"|(\d+[ -]?)?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?(1)|[ -]?\d+)",
    re.IGNORECASE,
)


def without_formula(text: str) -> str:
    """Puts an apostrophe before whatever a spreadsheet would run."""
    return _START_OF_FORMULA.sub("'", text)


def as_text(text: str) -> str:
    """Returns a cell that Excel keeps as text. A tab after a number does that, and neither shows nor runs."""
    safe = without_formula(text)
    return f"{safe}\t" if _CHANGED_BY_EXCEL.fullmatch(safe) else safe


def as_csv(rows: Iterable[Sequence[str]], delimiter: str = ",") -> bytes:
    """Excel reads a file as UTF-8 only if it starts with a byte-order mark."""
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue().encode("utf-8-sig", "replace")


def grades_csv(book: Gradebook, pages: Mapping[str, str]) -> bytes:
    rows = [["student", "score", "max_score", "status", "fault", *book.criteria, "id", "late", "page"]]
    for grade in book.grades:
        scores = [as_number(each.score) for each in grade.marks.verdicts] if grade.marks else [""] * len(book.criteria)
        rows.append(
            [
                as_text(grade.student),
                "" if grade.score is None else as_number(grade.score),
                as_number(book.max_score),
                grade.status,
                as_text(grade.fault),
                *scores,
                as_text(grade.id),
                "yes" if grade.late else "",
                as_text(pages[grade.student]) if grade.marks else "",
            ]
        )
    return as_csv(rows)


def canvas_csv(book: Gradebook) -> bytes:
    """Canvas goes by the ID. A student who was not marked has no row, since an empty cell would remove a grade."""
    rows = [
        [as_text(grade.student), grade.id, "", as_number(grade.score)]
        for grade in book.grades
        if grade.platform == "Canvas" and grade.score is not None
    ]
    return as_csv([["Student", "ID", "Section", without_formula(book.title)], *rows])
