"""Grades a class: validates the assignment, marks each submission in the sandbox, and writes the reports."""

import hashlib
import threading
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from mrlab import __version__
from mrlab.course.assignment import EXERCISES, Assignment
from mrlab.course.marking import mark, new_seed, unmarked
from mrlab.course.reference import Reference, open_reference
from mrlab.course.reports.folder import OutputFolder
from mrlab.course.reports.gradebook import Grade, Gradebook
from mrlab.course.reports.writer import ReportWriter
from mrlab.course.sandbox import Sandbox
from mrlab.course.submissions import (
    CannotUnpack,
    Submission,
    cannot_unpack,
    find_job_with_limits,
    fingerprint,
    open_class,
)
from mrlab.course.validation import validate
from mrlab.model.errors import MrlabError, UsageError
from mrlab.paths import display_path
from mrlab.scratch import scratch_folder
from mrlab.text import counted
from mrlab.watcher import Watcher

# This is called with each new grade, the number that are done, and the size of the class.
Progress = Callable[[Grade, int, int], None]


def grade_class(
    assignment: Assignment,
    submissions: Path,
    output: Path,
    *,
    seed: int | None = None,
    worksheet: Path | None = None,
    watcher: Watcher,
    progress: Progress | None = None,
) -> Gradebook:
    """Refuses what is wrong with the request before it marks anyone. The seed is by default that of `output`."""
    refuse_handout(assignment)
    _check_apart(output, submissions, assignment.folder)
    with open_class(submissions, left_out=[assignment.folder, *filter(None, [worksheet])]) as handed_in:
        folder = OutputFolder(output)
        writer = ReportWriter(handed_in, worksheet)
        folder.check(assignment.name, writer.names)
        platforms = " and ".join(sorted({each.platform for each in handed_in if each.platform}))
        source = f", from {platforms}" if platforms else ""
        watcher.note(f"Read {display_path(submissions)} as {counted(len(handed_in), 'submission')}{source}.")

        seed = next(each for each in (seed, folder.seed, new_seed()) if each is not None)
        with Sandbox(watcher, assignment) as sandbox, open_reference(assignment, seed, watcher) as reference:
            # mrlab's own tests mark every solution of a bundled exercise.
            validate(reference, watcher, every_solution=not assignment.folder.is_relative_to(EXERCISES))
            with folder.claimed(assignment.name, seed):
                grades = _Batch(reference, sandbox, folder).grade_all(handed_in, watcher, progress)
                criteria: dict[str, float] = {each.kind: each.marks for each in assignment.criteria}
                book = Gradebook(title=assignment.settings.title, seed=seed, criteria=criteria, grades=grades)
                return replace(book, files=writer.write(book, folder, watcher))


def refuse_handout(assignment: Assignment) -> None:
    if assignment.is_handout:
        raise UsageError(
            f"{display_path(assignment.folder)} is a copy for students, which has no solution to mark against.",
            "Name the assignment that it was made from.",
        )


def _check_apart(output: Path, *inputs: Path) -> None:
    for path in inputs:
        if output.resolve().is_relative_to(path.resolve()):
            raise UsageError(
                f"The output, {display_path(output)}, would lie in {display_path(path)}.",
                "Choose another --output: mrlab never writes to the submissions or the assignment.",
            )


@dataclass
class _Batch:
    reference: Reference
    sandbox: Sandbox
    folder: OutputFolder
    stopping: threading.Event = field(default_factory=threading.Event)

    def grade_all(self, submissions: Sequence[Submission], watcher: Watcher, progress: Progress | None) -> list[Grade]:
        assignment = self.reference.assignment
        basis = f"{__version__} {assignment.digest} {self.reference.seed}"
        starters = [fingerprint(starter) for starter in assignment.starters.values()]
        kept = 0
        with ThreadPoolExecutor(self.sandbox.capacity) as pool:
            try:
                futures = [pool.submit(self._grade_or_error, each, basis, starters) for each in submissions]
                for done, future in enumerate(as_completed(futures), 1):
                    key, grade = future.result()
                    # Only this thread saves. It hears of Ctrl-C first, so work that this ended gets no mark.
                    if key:
                        self.folder.save_grade(key, grade)
                    kept += bool(grade.marks and not key)
                    if progress:
                        progress(grade, done, len(futures))
            except BaseException:
                self.stopping.set()
                pool.shutdown(wait=False, cancel_futures=True)
                self.sandbox.close()
                raise
        if kept:
            watcher.note(f"Kept the marks of {counted(kept, 'submission')} from an earlier run, since nothing changed.")
        return [future.result()[1] for future in futures]

    def _grade_or_error(self, submission: Submission, basis: str, starters: Collection[str]) -> tuple[str, Grade]:
        """Returns the grade, and the key to save it under if it is new."""
        grade = Grade(student=submission.student, platform=submission.platform, id=submission.id, late=submission.late)
        try:
            with scratch_folder() as scratch:
                return self._grade(submission, grade, scratch / "submission", basis, starters)
        except MrlabError as error:
            return "", replace(grade, error=str(error))
        except (
            Exception
        ) as error:  # Even a bug in mrlab that one submission meets must not cost the others their marks.
            return "", replace(grade, error=f"{type(error).__name__}: {error}")

    def _grade(
        self, submission: Submission, grade: Grade, copy: Path, basis: str, starters: Collection[str]
    ) -> tuple[str, Grade]:
        try:
            notes = submission.copy_to(copy)
        except CannotUnpack as reason:
            marks = unmarked(self.reference, cannot_unpack(f"The submission {reason}."))
            return _key(basis, grade, str(reason)), replace(grade, marks=marks)
        key = _key(basis, grade, notes, _contents(copy))
        if saved := self.folder.saved_grade(key):
            return "", saved
        found = find_job_with_limits(copy, starters, self.stopping)
        grade = replace(grade, notes=_first_few([*found.notes, *notes]))
        if found.fault:
            return key, replace(grade, marks=unmarked(self.reference, found.fault))
        with self.sandbox.work(copy / str(found.job), self.reference.assignment.work_setup) as work:
            return key, replace(grade, marks=mark(self.reference, work))


def _contents(folder: Path) -> dict[str, str]:
    digests = {}
    for path in sorted(filter(Path.is_file, folder.rglob("*"))):
        with path.open("rb") as file:
            digests[path.relative_to(folder).as_posix()] = hashlib.file_digest(file, "sha256").hexdigest()
    return digests


def _key(*ingredients: object) -> str:
    return hashlib.sha256(ascii(ingredients).encode()).hexdigest()[:32]


def _first_few(notes: list[str], most: int = 12) -> list[str]:
    return (
        notes if len(notes) <= most else [*notes[: most - 1], f"There are {len(notes) - most + 1:,} more such notes."]
    )
