"""Writes an assignment as an autograder for Gradescope. `autograder` is the part that runs there."""

import os
import stat
import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path

from mrlab.course.assignment import Assignment
from mrlab.course.sandbox.contents import as_lines, libraries, modules, packages_of
from mrlab.engines.requirements import pip_arguments
from mrlab.model.errors import UsageError
from mrlab.model.job import Requirements
from mrlab.paths import display_path

_SCRIPTS = ("setup.sh", "run_autograder")
_COMMENT = b"An autograder for Gradescope, written by mrlab. It holds the solution, so keep it from students."
# Gradescope's container has no Java.
_JAVA = (("starter", "java"), ("solution", "java"))


def write_autograder(assignment: Assignment, zip_path: Path) -> None:
    """Raises `UsageError` if the assignment cannot be graded in Python, or another file lies at `zip_path`."""
    if assignment.is_handout:
        raise UsageError(
            f"{assignment.name} is a copy for students, and has no solution to grade against.",
            "Name the assignment that it was made from.",
        )
    if set(assignment.starters) <= {"java"}:
        raise UsageError(
            f"The autograder for Gradescope runs only Python, and {assignment.name} has no starter in Python.",
            "Add starter/streaming and solution/streaming, or download the submissions and grade them with mrlab.",
        )
    if os.path.lexists(zip_path) and not _is_autograder(zip_path):
        raise UsageError(f"{display_path(zip_path)} exists, and is no autograder of mrlab's.", "Choose another name.")
    requirements = [*libraries(), *pip_arguments(Requirements(mrjob=True), has_mrjob=False), *packages_of(assignment)]
    files = {
        **{name: Path(__file__).with_name(name).read_bytes().replace(b"\r\n", b"\n") for name in _SCRIPTS},
        "requirements.txt": as_lines(requirements),
        **modules(),
        **{f"assignment/{assignment.name}/{name}": content for name, content in _own_files(assignment).items()},
    }
    zip_path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=zip_path.parent) as scratch:
        _write_zip(files, Path(scratch, "autograder.zip"))
        Path(scratch, "autograder.zip").replace(zip_path)


def _own_files(assignment: Assignment) -> dict[str, bytes]:
    """The generator may read any file of its folder."""
    files = {}
    for path in sorted(assignment.folder.rglob("*")):
        name = path.relative_to(assignment.folder)
        is_stray = any(part.startswith(".") or part == "__pycache__" for part in name.parts)
        if path.is_file() and not is_stray and name.parts[:2] not in _JAVA and not _is_autograder(path):
            files[name.as_posix()] = path.read_bytes()
    return files


def _write_zip(files: dict[str, bytes], path: Path) -> None:
    with zipfile.ZipFile(path, "w") as archive:
        archive.comment = _COMMENT
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            # Only an entry that says it is from Unix has a mode.
            entry.create_system = 3
            entry.external_attr = (stat.S_IFREG | (0o755 if name in _SCRIPTS else 0o644)) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)


def _is_autograder(path: Path) -> bool:
    with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        return archive.comment == _COMMENT
    return False
