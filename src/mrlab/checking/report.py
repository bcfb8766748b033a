"""The report of a check. `--json` prints these classes as they are, so their fields are a public format."""

import re
from typing import Literal

import msgspec

from mrlab.text import shortened


class InputLine(msgspec.Struct, frozen=True, kw_only=True):
    file: str
    line: int
    text: str


class TaskInput(msgspec.Struct, frozen=True, kw_only=True):
    task: str
    lines: list[str]
    line_count: int


class Row(msgspec.Struct, frozen=True, kw_only=True):
    text: str
    differs: bool


class Run(msgspec.Struct, frozen=True, kw_only=True):
    """One of the two sides of a finding. Long lists are cut, and the counts are not."""

    label: str
    reads: list[TaskInput] = []
    rows: list[Row] = []
    row_count: int = 0
    differing_count: int = 0
    # This says what happened to a run that has no result.
    failed: str | None = None


class Error(msgspec.Struct, frozen=True, kw_only=True):
    cause: str
    location: str
    output: str


class Finding(msgspec.Struct, frozen=True, kw_only=True):
    topic: str
    lesson: str
    severity: Literal["error", "warning"]
    step: int | None = None
    round: int | None = None
    script: str | None = None
    # In a Java source file, this is the line to look at.
    line: int | None = None
    title: str
    explanation: str
    fix: str
    # This is a change of settings that check tried, and that mended the fault on the checked lines.
    tried_fix: str | None = None
    input: list[InputLine] = []
    input_count: int = 0
    runs: list[Run] = []
    error: Error | None = None
    reproduce: str | None = None
    run_command: str | None = None


class Check(msgspec.Struct, frozen=True, kw_only=True):
    topic: str
    # "explained" means that the results differ, and that another topic's finding gives the cause.
    status: Literal["passed", "failed", "warned", "explained", "skipped"]
    detail: str


class Report(msgspec.Struct, frozen=True, kw_only=True):
    format: int = 1
    job: str
    steps: int
    passed: bool
    ordered: bool
    input_files: list[str]
    input_lines: int
    checked_lines: int
    checks: list[Check]
    findings: list[Finding]
    notes: list[str]

    def as_json(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self)) + b"\n"


def as_text(line: bytes) -> str:
    """Turns a line of the input or the result into text for the report."""
    return shortened(line.rstrip(b"\r\n").decode("utf-8-sig", "backslashreplace"), 500)


def visible(text: str) -> str:
    """Makes tabs and trailing spaces visible, since they are often the whole difference."""
    return re.sub(r" +$", lambda spaces: "·" * len(spaces[0]), text).replace("\t", " → ")
