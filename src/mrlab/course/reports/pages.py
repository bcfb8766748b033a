"""Draws each student's page and the class's. A page needs no other file, and has no script."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import accumulate
from statistics import fmean, median

import jinja2
from markupsafe import Markup, escape

from mrlab import __version__
from mrlab.course.reports.gradebook import Grade, Gradebook, as_number
from mrlab.course.submissions.files import storable
from mrlab.text import counted

STUDENTS_FOLDER = "students"
_UNSEEN = re.compile(r"\t| +$|[\x00-\x08\x0a-\x1f\x7f-\x9f\u200b-\u200f\u202a-\u202e\ufeff]")


@dataclass(frozen=True)
class _Column:
    """The students who have one score."""

    score: float
    ran: int
    cannot_run: int


def page_names(students: Iterable[str]) -> dict[str, str]:
    """Returns the path of each student's page. No two differ only in case."""
    names, taken = {}, set()
    for student in students:
        stem = name = storable(student.lstrip("."), devices_too=True)
        number = 1
        while name.casefold() in taken:
            number += 1
            name = f"{stem} ({number})"
        taken.add(name.casefold())
        names[student] = f"{STUDENTS_FOLDER}/{name}.html"
    return names


def student_page(title: str, grade: Grade) -> bytes:
    """Leaves out the seed, with which a student could make the input that marks work that is handed in again."""
    return _render("student.html", title=title, grade=grade, marks=grade.marks)


def class_page(book: Gradebook, pages: Mapping[str, str]) -> bytes:
    marks = [grade.marks for grade in book.grades if grade.marks]
    scores = [each.score for each in marks]
    faults: dict[tuple[str, str], list[Grade]] = defaultdict(list)
    for grade in book.grades:
        if grade.status in ("wrong", "cannot run"):
            faults[grade.fault, grade.failed.kind if grade.failed and grade.status == "wrong" else ""].append(grade)
    # Marking stops at the first failure, so only these scores can occur.
    possible = sorted({0, *(round(score, 4) for score in accumulate(book.criteria.values()))})
    counts = Counter((round(each.score, 4), each.ran) for each in marks)
    columns = [_Column(score, counts[score, True], counts[score, False]) for score in possible]
    return _render(
        "class.html",
        title=book.title,
        book=book,
        pages=pages,
        marked=len(marks),
        statuses=Counter(grade.status for grade in book.grades),
        mean=round(fmean(scores), 1) if scores else None,
        median=round(median(scores), 2) if scores else None,
        columns=columns,
        tallest=max(1, *(column.ran + column.cannot_run for column in columns)),
        criteria=[
            (verdict.title, Counter(each.verdicts[number].status for each in marks if each.ran))
            for number, verdict in enumerate(marks[0].verdicts if marks else ())
        ],
        faults=sorted(faults.items(), key=lambda fault: -len(fault[1])),
    )


def _render(template: str, **values: object) -> bytes:
    return _environment().get_template(template).render(values).encode(errors="replace")


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "assets"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"number": as_number, "counted": counted, "record": _record, "prose": _prose}
    environment.globals |= {"version": __version__, "theme": _theme()}
    return environment


def _theme() -> Markup:
    """Returns the look of explain's page. There a script chooses the dark colours, and here the system does."""
    theme = (files("mrlab.explaining") / "assets" / "theme.css").read_text(encoding="utf-8")
    dark = r"@media screen and (prefers-color-scheme: dark) { :root \1 }"
    return Markup(re.sub(r':root\[data-theme="dark"\] (\{[^}]*\})', dark, theme))


def _record(text: str) -> Markup:
    """Shows the characters of a row that would be invisible, since they are often what is wrong with it."""

    def sign(found: re.Match[str]) -> str:
        if found[0] == "\t":
            return '<i class="sign" data-sign="→"></i>'
        if found[0].startswith(" "):
            return f'<i class="sign trailing" data-sign="{"·" * len(found[0])}"></i>'
        return f'<i class="sign code" data-sign="{ascii(found[0])[1:-1]}"></i>'

    return Markup(_UNSEEN.sub(sign, str(escape(text))))


def _prose(text: str) -> Markup:
    """Sets what a message has in backticks as code."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(text))))
