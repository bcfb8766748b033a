"""What a check found. `--json` prints these as they are, so their fields are a public format."""

from typing import Literal

import msgspec

from mrlab.tools.check.trial import Topic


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
    # What became of a run that has no result.
    failed: str | None = None


class Error(msgspec.Struct, frozen=True, kw_only=True):
    cause: str
    location: str
    output: str


class Finding(msgspec.Struct, frozen=True, kw_only=True):
    topic: Topic
    lesson: str
    severity: Literal["error", "warning"]
    step: int | None = None
    script: str | None = None
    title: str
    explanation: str
    fix: str
    input: list[InputLine] = []
    input_count: int = 0
    runs: list[Run] = []
    error: Error | None = None
    reproduce: str | None = None
    run_command: str | None = None


class Check(msgspec.Struct, frozen=True, kw_only=True):
    topic: Topic
    # "explained" is a difference whose cause is another topic's finding.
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


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
