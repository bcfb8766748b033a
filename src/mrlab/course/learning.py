"""Finds or makes the folder in which a learner works on an exercise, and keeps their progress there."""

import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, count
from pathlib import Path

import msgspec

from mrlab.course.assignment import ASSIGNMENT_FILE, LANGUAGES, Assignment, bundled_exercises, find_assignment
from mrlab.course.folders import copy_files, files_in, is_free, write_input
from mrlab.course.observation import Language
from mrlab.course.reference import Case
from mrlab.model.errors import UsageError
from mrlab.text import listed

PROGRESS_FILE = ".mrlab-learn.json"
SAMPLE_FOLDER = "sample"
_SECONDS_BETWEEN_LOOKS = 0.1


class Progress(msgspec.Struct, frozen=True, kw_only=True):
    # This is a bundled exercise's name, or the path of an assignment's folder.
    exercise: str
    language: Language | None = None
    hints_shown: int = 0
    done: bool = False


def read_progress(folder: Path) -> Progress | None:
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.json.decode((folder / PROGRESS_FILE).read_bytes(), type=Progress)
    return None


def progress_in(folder: Path, assignment: Assignment) -> Progress:
    return read_progress(folder) or Progress(exercise=_name_of(assignment))


def save_progress(folder: Path, progress: Progress) -> None:
    (folder / PROGRESS_FILE).write_bytes(msgspec.json.format(msgspec.json.encode(progress)) + b"\n")


def all_progress() -> dict[Path, Progress]:
    """Looks in the current folder's subfolders, or beside it if it is an exercise's own."""
    top = Path.cwd().parent if read_progress(Path.cwd()) else Path.cwd()
    folders = sorted(path.parent for path in top.glob(f"*/{PROGRESS_FILE}"))
    return {folder: progress for folder in folders if (progress := read_progress(folder))}


def find_exercise(name: str, language: Language | None) -> tuple[Assignment, Path]:
    """`name` is an exercise, an assignment's folder, or a learner's. The folder that is returned may not exist yet."""
    if name not in bundled_exercises() and (progress := read_progress(Path(name))):
        return find_assignment(progress.exercise), Path(name).resolve()
    assignment = find_assignment(name)
    if language and language not in assignment.starters:
        raise UsageError(f"{assignment.name} has no starter in {language}.", f"It has {listed(assignment.starters)}.")

    def is_wanted(progress: Progress) -> bool:
        return progress.exercise == _name_of(assignment) and (not language or progress.language in (None, language))

    if (progress := read_progress(Path.cwd())) and is_wanted(progress):
        return assignment, Path.cwd()
    first = Path.cwd() / assignment.name
    # A folder of that name that the learner made is their work too.
    if not is_free(first) and first.is_dir() and not (first / ASSIGNMENT_FILE).exists():
        progress = read_progress(first)
        if not progress or is_wanted(progress):
            return assignment, first
    if started := [folder for folder, progress in all_progress().items() if is_wanted(progress)]:
        return assignment, started[0]
    other = f"{first.name}-{language or 'work'}"
    names = chain([first.name, other], (f"{other}-{number}" for number in count(2)))
    return assignment, next(filter(is_free, map(first.with_name, names)))


def start(assignment: Assignment, language: Language | None, sample: Case, folder: Path) -> None:
    """Fills a folder that `is_free`."""
    language = language or next(each for each in LANGUAGES if each in assignment.starters)
    write_input(sample.files, folder / SAMPLE_FOLDER)
    (folder / "expected.txt").write_bytes(b"".join(row + b"\n" for row in sample.rows))
    for name, content in assignment.work_setup.files.items():
        (folder / name).write_bytes(content)
    copy_files(assignment.statements, assignment.folder, folder)
    copy_files(files_in(assignment.starters[language]), assignment.starters[language], folder)
    save_progress(folder, Progress(exercise=_name_of(assignment), language=language))


def saves(folder: Path) -> Iterator[None]:
    """Yields at once, and then whenever the files differ from the last time.

    It polls, because a change made from Windows raises no event under WSL, nor in a folder that a container mounts.
    """
    marked, latest = None, _state(folder)
    while True:
        if latest != marked:
            marked = latest
            yield
        previous = None
        # An editor may save in several steps, so the files must stand still between two looks.
        while previous != latest:
            time.sleep(_SECONDS_BETWEEN_LOOKS)
            previous, latest = latest, _state(folder)


def _state(folder: Path) -> dict[Path, tuple[int, int, int]]:
    state = {}
    for file in files_in(folder):
        with suppress(OSError):  # An editor may replace it at this moment.
            status = file.stat()
            state[file] = (status.st_mtime_ns, status.st_ctime_ns, status.st_size)
    return state


def _name_of(assignment: Assignment) -> str:
    return assignment.name if assignment.is_bundled else str(assignment.folder)
