"""Decides which reports a class gets, and writes them."""

from collections.abc import Sequence
from pathlib import Path

from mrlab.course.reports.folder import OutputFolder
from mrlab.course.reports.gradebook import Gradebook
from mrlab.course.reports.pages import class_page, page_names, student_page
from mrlab.course.reports.sheets import canvas_csv, grades_csv
from mrlab.course.reports.worksheet import read_worksheet
from mrlab.course.submissions import Submission
from mrlab.text import counted, listed, shortened
from mrlab.watcher import Watcher

GRADES, CANVAS, MOODLE, CLASS_PAGE = "grades.csv", "canvas.csv", "moodle.csv", "class.html"


class ReportWriter:
    """Is made before the marking, so that a wrong worksheet or a name that is taken is refused at once."""

    def __init__(self, submissions: Sequence[Submission], worksheet: Path | None) -> None:
        self._participants = {each.id: each.student for each in submissions if each.platform == "Moodle"}
        self._worksheet = read_worksheet(worksheet, self._participants) if worksheet else None
        self._from_canvas = any(each.platform == "Canvas" for each in submissions)
        self._pages = page_names(each.student for each in submissions)
        platforms = [name for name, wanted in ((CANVAS, self._from_canvas), (MOODLE, worksheet)) if wanted]
        self._for_class = [GRADES, *platforms, CLASS_PAGE]
        # These are the paths of all reports, from the output folder.
        self.names = [*self._for_class, *self._pages.values()]

    def write(self, book: Gradebook, folder: OutputFolder, watcher: Watcher) -> list[Path]:
        """Returns the reports that are about the whole class."""
        reports = {self._pages[grade.student]: student_page(book.title, grade) for grade in book.grades if grade.marks}
        reports |= {GRADES: grades_csv(book, self._pages), CLASS_PAGE: class_page(book, self._pages)}
        if self._from_canvas:
            reports[CANVAS] = canvas_csv(book)
        if self._worksheet:
            reports[MOODLE] = self._worksheet.filled_in(book)
        if removed := folder.write_reports(reports):
            watcher.note(f"Removed what an earlier run wrote, and this one has no use for: {_some(removed)}")
        self._remark_on_worksheet(watcher)
        return [folder.path / name for name in self._for_class]

    def _remark_on_worksheet(self, watcher: Watcher) -> None:
        if not self._worksheet:
            if self._participants:
                watcher.note(
                    "To upload the marks to Moodle, run this again with --worksheet and its grading worksheet."
                )
            return
        if missing := [name for number, name in self._participants.items() if number not in self._worksheet.rows]:
            watcher.note(f"The worksheet has no row for these, whose marks are only in {GRADES}: {_some(missing)}")
        if graded := sum(map(self._worksheet.has_grade, self._participants)):
            watcher.note(f"The worksheet already had {counted(graded, 'grade')}. {MOODLE} has mrlab's in their place.")


def _some(names: Sequence[str]) -> str:
    return shortened(listed(names), 300)
