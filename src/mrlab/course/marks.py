"""The outcome of marking one piece of work, as data."""

from typing import Literal

import msgspec

from mrlab.checking.report import Row
from mrlab.course.observation import InputFiles, Language
from mrlab.model.failure import Failure


class Example(msgspec.Struct, frozen=True, kw_only=True):
    """A small input on which the work goes wrong. Long lists are cut, and the counts are not."""

    input: InputFiles
    input_count: int
    # A row that `differs` is one that the other side lacks, or has elsewhere.
    expected: list[Row] = []
    expected_count: int = 0
    # There is no result if the job failed.
    result: list[Row] = []
    result_count: int = 0


class Fault(msgspec.Struct, frozen=True, kw_only=True):
    # This short sentence has no figures or names, so that a class's faults can be counted by it.
    title: str
    detail: str = ""
    advice: str = ""
    # If the job crashed or did not end, this has the cause, the line and the record.
    failure: Failure | None = None
    example: Example | None = None


class Verdict(msgspec.Struct, frozen=True, kw_only=True):
    """Says how the work did on one criterion."""

    kind: str
    title: str
    status: Literal["passed", "failed", "skipped"]
    max_score: float

    @property
    def score(self) -> float:
        return self.max_score if self.status == "passed" else 0


class Marks(msgspec.Struct, frozen=True, kw_only=True):
    seed: int
    verdicts: list[Verdict]
    # This is why the one criterion failed. All criteria after it are skipped.
    fault: Fault | None = None
    # False if the work gave no result at all: it is no job, or it crashes or never ends in the plainest run.
    ran: bool = True
    language: Language | None = None

    @property
    def score(self) -> float:
        return sum(verdict.score for verdict in self.verdicts)

    @property
    def max_score(self) -> float:
        return sum(verdict.max_score for verdict in self.verdicts)
