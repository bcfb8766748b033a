"""Reads the expected result as people save it, and compares a job's result with it."""

import re
from codecs import BOM_UTF8
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from mrlab.checking.compare import Difference, compare
from mrlab.checking.sample import read_lines
from mrlab.checking.topic import Fault, Topic
from mrlab.loading.inputs import as_utf8, save_pipe
from mrlab.loading.request import Request
from mrlab.model.errors import UsageError
from mrlab.model.job import Job
from mrlab.paths import display_path
from mrlab.streaming_rules.listing import list_paths

EXPECTED_FILE = "expected.txt"

WRONG_ANSWER = Fault(
    "wrong-answer",
    "The result is not the expected one",
    "The job ran on the whole input, under Hadoop's defaults.",
    "Start from the first row that differs. `mrlab explain` shows its way through the job.",
)


class ExpectedResult(Topic):
    name = "expected"
    title = "the expected result"
    faults = (WRONG_ANSWER,)


@dataclass(frozen=True)
class Mismatch:
    expected: list[bytes]
    result: list[bytes]
    difference: Difference
    hint: str


@dataclass(frozen=True)
class Expected:
    name: str
    rows: list[bytes]

    def has_lost_its_tabs(self, result: Sequence[bytes]) -> bool:
        """True if the file has no tab and the result has, as when it was copied from a terminal."""
        return not any(b"\t" in row for row in self.rows) and any(b"\t" in row for row in _tidy(result))

    def check(self, result: Sequence[bytes], ordered: bool) -> Mismatch | None:
        rows = _tidy(result)
        sides = [self.rows, rows]
        if self.has_lost_its_tabs(result):
            sides = [[b" ".join(row.split()) for row in side] for side in sides]
        if not (difference := compare(sides[0], sides[1], ordered)):
            return None
        hint = "The rows are right, and their order is not." if difference.order_only else ""
        bare = [sorted(re.split(rb'[\s,;"]+', row.strip(b'"')) for row in side) for side in sides]
        if not hint and bare[0] == bare[1]:
            hint = "The rows differ only in the separators or quotes between their fields."
        return Mismatch(self.rows, rows, difference, hint)


def find_expected(given: Path | None, request: Request, job: Job, notes: list[str]) -> Expected | None:
    assert job.folder and job.scratch
    own = job.folder / EXPECTED_FILE
    if not given and own.is_file():
        same_input = _resolved(job.input_paths) == _resolved(job.sample)
        if same_input and not (request.arguments or request.properties or request.skip_lines):
            given = own
        else:
            notes.append(f"{EXPECTED_FILE} was left out: it is for the job's own sample, with no arguments.")
    if not given:
        return None
    if not given.exists():
        raise UsageError(f"The expected result, {display_path(given)}, does not exist.")
    scratch = job.scratch / "expected"
    path = save_pipe(given, scratch / "pipe")
    files = list_paths([path], {}) if path.is_dir() else [path]
    try:
        readable = as_utf8(files, scratch, None, 0)
    except UsageError:
        if not request.encoding:
            raise
        readable = as_utf8(files, scratch, request.encoding, 0)
    return Expected(
        display_path(given), _tidy([line.removeprefix(BOM_UTF8) for file in readable for line in read_lines(file.path)])
    )


def _resolved(paths: Sequence[str | Path]) -> list[Path]:
    return sorted(Path(path).resolve() for path in paths)


def _tidy(rows: Sequence[bytes]) -> list[bytes]:
    """Drops empty rows and trailing blanks. Hadoop adds a tab to a row with no value, and editors remove it."""
    return [row for row in map(bytes.rstrip, rows) if row]
