"""Marks the one submission in Gradescope's container. It runs as root, and the submission as another user."""

import json
import os
import random
import secrets
import sys
from contextlib import suppress
from pathlib import Path

from mrlab.course.assignment import Assignment, read_assignment
from mrlab.course.feedback import fault_as_text
from mrlab.course.marking import mark, new_seed, unmarked
from mrlab.course.marks import Marks, Verdict
from mrlab.course.reference import Reference, open_reference
from mrlab.course.sandbox.client import ServedWork
from mrlab.course.sandbox.connection import Connection
from mrlab.course.submissions import CannotUnpack, cannot_unpack, find_job_with_limits, fingerprint
from mrlab.course.submissions.files import Copier, folder_files
from mrlab.course.validation import validate
from mrlab.model.errors import MrlabError
from mrlab.scratch import scratch_folder
from mrlab.watcher import Watcher

_HOME = Path("/autograder")
_USER_IDS = range(20_000, 60_000)
_MEMORY_LIMIT = "that of Gradescope's container"
_SKIPPED = "This was not tried, because an earlier criterion failed."


def main() -> None:
    (folder,) = (_HOME / "source" / "assignment").iterdir()
    try:
        assignment = read_assignment(folder, folder.name)
        with open_reference(assignment, _seed(assignment), Watcher()) as reference:
            if sys.argv[1:] == ["--validate"]:
                _validate(reference)
                return
            marks = _mark(reference, _HOME / "submission")
    except MrlabError as error:
        # With no results, Gradescope gives no score, and shows this to the teacher.
        sys.exit(str(error))
    (_HOME / "results" / "results.json").write_text(json.dumps(_as_results(marks), indent=2), encoding="ascii")


def _validate(reference: Reference) -> None:
    """Also marks a solution as a submission, since a fault of this image would otherwise give each student zero."""
    validate(reference, Watcher())
    solution = next(iter(reference.assignment.solutions.values()))
    if fault := _mark(reference, solution).fault:
        raise MrlabError("The solution does not get full marks when it runs as a submission.", fault_as_text(fault))


def _mark(reference: Reference, submission: Path) -> Marks:
    """Works on a copy without links, since root would follow one from a Git repository to the solution."""
    assignment = reference.assignment
    with scratch_folder() as scratch:
        try:
            Copier().copy(folder_files(submission), copy := scratch / "submission")
        except CannotUnpack as reason:
            return unmarked(reference, cannot_unpack(f"The submission {reason}."))
        found = find_job_with_limits(copy, [fingerprint(starter) for starter in assignment.starters.values()])
        if found.fault:
            return unmarked(reference, found.fault)
        with ServedWork(_start_server, copy / str(found.job), assignment.work_setup, _MEMORY_LIMIT) as work:
            return mark(reference, work)


def _as_results(marks: Marks) -> dict[str, object]:
    """Gives each criterion as one test. The format is stated, so that a student's words are never read as HTML."""
    summary = f"The work was run on input that was generated from the seed {marks.seed}."
    return {
        "score": marks.score,
        "output": summary if marks.ran else "The work could not be run. The first test says why.",
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "tests": [_as_test(verdict, marks) for verdict in marks.verdicts],
    }


def _as_test(verdict: Verdict, marks: Marks) -> dict[str, object]:
    fault = fault_as_text(marks.fault) if marks.fault else ""
    return {
        "name": verdict.title,
        "score": verdict.score,
        "max_score": verdict.max_score,
        "status": "passed" if verdict.status == "passed" else "failed",
        "output": {"passed": "", "failed": fault, "skipped": _SKIPPED}[verdict.status],
        "visibility": "visible",
    }


def _seed(assignment: Assignment) -> int:
    """A regrade gets the same input. A new submission gets other input, so feedback on the last gives nothing away."""
    with suppress(OSError, ValueError, KeyError):
        submission = json.loads((_HOME / "submission_metadata.json").read_bytes())["id"]
        return random.Random(f"{assignment.digest} {submission}").randrange(10**9)
    return new_seed()


def _start_server() -> Connection:
    # The kernel counts a user's processes in all containers of a machine together, so each submission gets its own ID.
    user = secrets.choice(_USER_IDS)
    # Gradescope's own variables hold its credentials.
    variables = {"PATH": os.defpath, "LANG": "C.UTF-8", "USER": "student", "LOGNAME": "student"}
    return Connection([sys.executable, "-Es", "-m", "mrlab.course.sandbox.server", str(user)], variables)


if __name__ == "__main__":
    main()
