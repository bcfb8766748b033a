"""Fills in Moodle's grading worksheet. Its headings are translated, so the columns are found by what they hold."""

import csv
import io
import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from mrlab.course.reports.gradebook import Gradebook
from mrlab.course.reports.sheets import as_csv, without_formula
from mrlab.model.errors import UsageError
from mrlab.paths import display_path

_NUMBER = re.compile(r"\d+([.,]\d+)?")
_PARTICIPANT = re.compile(r"\D*(\d+)\s*")
_WHERE_FROM = 'In Moodle, turn on "Offline grading worksheet" for the assignment, and download the worksheet.'


@dataclass(frozen=True)
class Worksheet:
    headings: list[str]
    # These are by the participant's number.
    rows: dict[str, list[str]]
    delimiter: str
    # The maximum grade is in the next column.
    grade_column: int

    def filled_in(self, book: Gradebook) -> bytes:
        """Scales the scores to Moodle's maximum. The row of a student who handed nothing in keeps its grade."""
        scores = {grade.id: grade.score for grade in book.grades if grade.platform == "Moodle"}
        rows = [self.headings]
        for participant, row in self.rows.items():
            # Students write their names and online text. Moodle reads back the last column, which has the comments.
            cells = [cell if cell == "-" else without_formula(cell) for cell in row[:-1]] + row[-1:]
            if (score := scores.get(participant)) is not None:
                most = row[self.grade_column + 1]
                grade = f"{score / book.max_score * float(most.replace(',', '.')):.2f}"
                cells[self.grade_column] = grade.replace(".", ",") if "," in most else grade
            rows.append(cells)
        return as_csv(rows, self.delimiter)

    def has_grade(self, participant: str) -> bool:
        return participant in self.rows and bool(self.rows[participant][self.grade_column])


def read_worksheet(path: Path, participants: Collection[str]) -> Worksheet:
    """Raises `UsageError` unless the file is a worksheet that has some of these participants."""
    shown = display_path(path)
    if not participants:
        raise UsageError(
            "--worksheet is for Moodle's download, and no submission has a name in Moodle's form.",
            'Give the zip from "Download all submissions", with the names that it came with.',
        )
    if not path.is_file():
        raise UsageError(f"There is no worksheet named {shown}.", _WHERE_FROM)
    try:
        text = path.read_bytes().decode("utf-8-sig")
        delimiter = max(",;\t", key=text.partition("\n")[0].count)
        # A cell holds all of a student's online text.
        csv.field_size_limit(max(csv.field_size_limit(), len(text)))
        headings, *rows = [*filter(any, csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))] or [[]]
    except (UnicodeError, csv.Error):
        raise UsageError(f"{shown} is not a CSV file in UTF-8.", "Give it as Moodle wrote it.") from None
    numbered = {found[1]: row for row in rows if (found := _PARTICIPANT.fullmatch(row[0]))}
    if not rows or len(numbered) < len(rows) or any(len(row) != len(headings) for row in rows):
        raise UsageError(
            f"{shown} is not Moodle's worksheet, in which each row starts with a participant's number.", _WHERE_FROM
        )
    if not set(participants) & set(numbered):
        raise UsageError(
            f"None of the participants in {shown} handed in these submissions.",
            "Moodle numbers them anew for each assignment. Download the worksheet of this one.",
        )
    # A student number may look like a maximum too, and stands further left.
    columns = [column for column in range(1, len(headings) - 1) if _is_grade_column(rows, column)]
    if not columns:
        raise UsageError(
            f"{shown} has no column of grades with the maximum grade beside it.",
            "In Moodle, set the assignment's grade type to points, and download the worksheet again.",
        )
    return Worksheet(headings, numbered, delimiter, columns[-1])


def _is_grade_column(rows: list[list[str]], column: int) -> bool:
    most, *others = {row[column + 1] for row in rows}
    is_maximum = not others and _NUMBER.fullmatch(most) and most.strip("0.,")
    return bool(is_maximum) and all(not row[column] or _NUMBER.fullmatch(row[column]) for row in rows)
