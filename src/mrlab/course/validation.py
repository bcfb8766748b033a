"""Refuses an assignment that could not mark fairly, before anyone is marked with it."""

from pathlib import Path

from mrlab.course.assignment import GENERATOR_FILE
from mrlab.course.feedback import fault_as_text
from mrlab.course.generator import generate
from mrlab.course.marking import mark
from mrlab.course.observation import Work
from mrlab.course.reference import Reference, Solved
from mrlab.course.work import LocalWork
from mrlab.model.errors import UsageError
from mrlab.paths import display_path
from mrlab.watcher import Watcher

# A result with few possible values, such as one count, can be the same for two seeds by chance.
_OTHER_SEEDS = 5


def validate(reference: Reference, watcher: Watcher, every_solution: bool = False) -> None:
    """Raises `UsageError`. The first solution gives the expected result, so the others matter only as examples."""
    assignment = reference.assignment
    if not isinstance(reference, Solved):
        raise UsageError(
            f"{display_path(assignment.folder)} is a handout, which has no solution and whose input anyone can read.",
            "Name the assignment that it was made from.",
        )
    first, *others = assignment.solutions.values()
    _check_input(reference, first)
    _check_order_fields(reference)
    _check_solution(reference, first, reference.solution)
    for folder in others if every_solution else ():
        with LocalWork(folder, assignment.work_setup, watcher) as work:
            _check_solution(reference, folder, work)


def _check_input(reference: Solved, solution: Path) -> None:
    assignment, case = reference.assignment, reference.answers.case
    generator, size = display_path(assignment.folder / GENERATOR_FILE), assignment.settings.size
    if generate(assignment, reference.seed, [size]) != [case.files]:
        raise UsageError(
            f"{generator} makes different input from the same seed, so no marking could be repeated.",
            "Draw everything from its argument `random`, and nothing from the module of that name or from the clock.",
        )
    if not case.rows:
        raise UsageError(
            f"The solution in {display_path(solution)} writes nothing with the seed {reference.seed}.",
            f"A job that does nothing would get full marks. Let {generator} make input that always has a result.",
        )
    other_inputs = (generate(assignment, reference.seed + step, [size])[0] for step in range(1, _OTHER_SEEDS + 1))
    if all(other and sorted(other.rows) == sorted(case.rows) for other in map(reference.solve, other_inputs)):
        raise UsageError(
            "The result is the same for every seed, so a job that only prints those rows would get full marks.",
            f"Let {generator} draw the input from its argument `random`.",
        )


def _check_order_fields(reference: Solved) -> None:
    order = reference.assignment.criterion("order")
    fields = max(row.rstrip(b"\t").count(b"\t") for row in reference.answers.case.rows) + 1
    if order and max(order.by, default=0) > fields:
        raise UsageError(
            f"The criterion order looks at field {max(order.by)}, and the solution's rows have only {fields}.",
            "Tabs separate the fields, which are counted from 1. Leave `by` out to compare whole rows.",
        )


def _check_solution(reference: Solved, folder: Path, work: Work) -> None:
    marks = mark(reference, work)
    if marks.fault:
        failed = next(verdict.kind for verdict in marks.verdicts if verdict.status == "failed")
        raise UsageError(
            f"The solution in {display_path(folder)} fails the criterion {failed} of its own assignment, "
            f"with the seed {reference.seed}.",
            fault_as_text(marks.fault),
        )
