"""The `mrlab grade` command."""

import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mrlab.cli import console
from mrlab.model.errors import MrlabError, UsageError
from mrlab.paths import display_path
from mrlab.text import counted, listed, shortened
from mrlab.watcher import Watcher

if TYPE_CHECKING:
    from rich.progress import Progress

    from mrlab.course.assignment import Assignment
    from mrlab.course.reports.gradebook import Grade, Gradebook

_COLOURS = {"right": "green", "cannot run": "yellow", "not marked": "red"}


def grade(
    assignment: Annotated[
        str, typer.Argument(metavar="ASSIGNMENT", help="An assignment's folder, or a bundled exercise's name.")
    ],
    submissions: Annotated[
        Path | None,
        typer.Argument(
            metavar="[SUBMISSIONS]",
            help="A folder with an entry for each student, or the zip from Canvas, Moodle or 学习通.",
        ),
    ] = None,
    output: Annotated[Path | None, typer.Option(metavar="DIR", help="The folder for grades.csv and the pages.")] = None,
    seed: Annotated[
        int | None,
        typer.Option(
            min=0, max=2**63 - 1, metavar="N", help="Repeat a batch. The default is DIR's seed, or a new one."
        ),
    ] = None,
    worksheet: Annotated[Path | None, typer.Option(metavar="FILE", help="Moodle's worksheet, to be filled in.")] = None,
    handout: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write a copy for students, with no solution or hidden input.")
    ] = None,
    gradescope: Annotated[
        Path | None, typer.Option(metavar="FILE.zip", help="Write an autograder for Gradescope.")
    ] = None,
) -> None:
    """Mark a class's submissions, each in a container of its own.

    With no SUBMISSIONS, it checks that the assignment's solutions get full marks.
    """
    from mrlab.course.assignment import find_assignment

    if not submissions:
        for option in (option for option, given in (("--output", output), ("--worksheet", worksheet)) if given):
            raise UsageError(f"{option} is for grading a class, and SUBMISSIONS is missing.", "Name its folder or zip.")
        _prepare(find_assignment(assignment), seed, handout, gradescope)
    elif handout or gradescope:
        raise UsageError("--handout and --gradescope take no SUBMISSIONS.", "Run them as a command of their own.")
    elif not output:
        raise UsageError("Grading needs --output DIR, the folder for the grades.", "Add --output grades, for example.")
    else:
        _grade_class(find_assignment(assignment), submissions, output, seed, worksheet)


def _prepare(assignment: "Assignment", seed: int | None, handout: Path | None, gradescope: Path | None) -> None:
    from mrlab.course.gradescope import write_autograder
    from mrlab.course.grading import refuse_handout
    from mrlab.course.handout import write_handout
    from mrlab.course.marking import new_seed
    from mrlab.course.reference import open_reference
    from mrlab.course.reports.gradebook import as_number
    from mrlab.course.validation import validate

    refuse_handout(assignment)
    if handout and gradescope and gradescope.resolve().is_relative_to(handout.resolve()):
        raise UsageError("The autograder holds the solution, so it must not lie in the handout.", "Name another place.")
    printer = _Printer()
    with open_reference(assignment, new_seed() if seed is None else seed, printer) as reference:
        validate(reference, printer, every_solution=True)
        marks = as_number(sum(each.marks for each in assignment.criteria))
        verdict = f"{assignment.name} is valid: the solution gets all {marks} marks in {listed(assignment.solutions)}."
        (console.print_status if handout or gradescope else console.print_result)(verdict, colour="green")
        if handout:
            write_handout(reference, handout)
            console.print_result(display_path(handout))
    if gradescope:
        write_autograder(assignment, gradescope)
        console.print_status("The autograder holds the solution. Upload it to Gradescope, and give it to no student.")
        console.print_result(display_path(gradescope))


def _grade_class(
    assignment: "Assignment", submissions: Path, output: Path, seed: int | None, worksheet: Path | None
) -> None:
    from mrlab.course.grading import grade_class

    with _printer() as printer:
        book = grade_class(
            assignment, submissions, output, seed=seed, worksheet=worksheet, watcher=printer, progress=printer.graded
        )
    console.print_status(f"\n{_summary(book)}", bold=True)
    console.print_status(f"Each student's page is in {display_path(output / 'students')}. The seed is {book.seed}.")
    for file in book.files:
        console.print_result(display_path(file))
    if failed := [each for each in book.grades if not each.marks]:
        raise MrlabError(
            f"{counted(len(failed), 'submission')} could not be marked, and got no score: {failed[0].error}",
            "The same command tries again, and keeps the other marks.",
        )


def _summary(book: "Gradebook") -> str:
    counts = Counter(each.status for each in book.grades)
    marked = counted(len(book.grades) - counts["not marked"], "submission")
    return f"Marked {marked}: {counts['right']} right, {counts['wrong']} wrong, {counts['cannot run']} cannot be run."


class _Printer(Watcher):
    """Prints a line for each submission. A terminal also gets a bar."""

    def __init__(self) -> None:
        self.bar: Progress | None = None
        self.has_graded = False

    def note(self, text: str) -> None:
        self._print(text)

    def graded(self, grade: "Grade", done: int, total: int) -> None:
        from mrlab.course.reports.gradebook import as_number

        self.has_graded = True
        if sys.stderr.isatty():
            self._show_bar(done, total)
        score = f"{as_number(grade.marks.score)}/{as_number(grade.marks.max_score)}" if grade.marks else ""
        line = f"[{done:{len(str(total))}}/{total}] {score:>7}  {grade.status:10}  {shortened(grade.student, 60)}"
        self._print(f"{line}: {grade.fault}" if grade.fault else line, _COLOURS.get(grade.status))

    def _show_bar(self, done: int, total: int) -> None:
        from rich.console import Console
        from rich.progress import Progress

        if not self.bar:
            self.bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
            self.bar.add_task("Marking", total=total)
            self.bar.start()
        self.bar.update(self.bar.task_ids[0], completed=done)

    def _print(self, text: str, colour: str | None = None) -> None:
        if self.bar:
            self.bar.console.out(console.escape_controls(text), style=colour, highlight=False)
        else:
            console.print_status(text, colour=colour)


@contextmanager
def _printer() -> Iterator[_Printer]:
    printer = _Printer()
    try:
        yield printer
    except KeyboardInterrupt:
        if printer.has_graded:
            printer.note("Stopped. The marks so far are kept, and the same command goes on from here.")
        raise
    finally:
        if printer.bar:
            printer.bar.stop()
