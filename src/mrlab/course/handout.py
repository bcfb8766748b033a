"""Writes the copy of an assignment that students get."""

from pathlib import Path

import msgspec

from mrlab.course.assignment import ASSIGNMENT_FILE, EXAMPLES_FILE
from mrlab.course.folders import copy_files, files_in, is_free
from mrlab.course.reference import PUBLIC_SEED, Recording, Reference, Solved
from mrlab.model.errors import UsageError
from mrlab.paths import display_path


def write_handout(reference: Reference, folder: Path) -> None:
    """Takes a validated assignment. Only files that are known to be for students are copied."""
    assert isinstance(reference, Solved)
    assignment, public = reference.assignment, reference.with_seed(PUBLIC_SEED)
    if not is_free(folder):
        raise UsageError(f"{display_path(folder)} already exists, and is not empty.", "Choose another name.")
    recording = Recording(answers=public.answers, small_cases=list(public.small_cases()), sample=public.sample())
    named = [assignment.folder / name for name in (ASSIGNMENT_FILE, *assignment.settings.files)]
    copy_files([*named, *assignment.statements, *files_in(assignment.folder / "starter")], assignment.folder, folder)
    (folder / EXAMPLES_FILE).write_bytes(msgspec.json.encode(recording))
