"""The outcome of grading a class, as data."""

from pathlib import Path
from typing import Literal

import msgspec

from mrlab.course.marks import Marks, Verdict

Status = Literal["right", "wrong", "cannot run", "not marked"]


class Grade(msgspec.Struct, frozen=True, kw_only=True):
    student: str
    # This is "Canvas", "Moodle" or "学习通", if the submission has a name in that platform's form.
    platform: str | None = None
    id: str = ""
    late: bool = False
    # There are none if mrlab or Docker failed, which is no fault of the student's. `error` then says how.
    marks: Marks | None = None
    error: str = ""
    # These say how the job was read, and which files were left out.
    notes: list[str] = []

    @property
    def score(self) -> float | None:
        return self.marks.score if self.marks else None

    @property
    def failed(self) -> Verdict | None:
        """Gives the criterion at which marking stopped."""
        return next((each for each in self.marks.verdicts if each.status == "failed"), None) if self.marks else None

    @property
    def status(self) -> Status:
        if not self.marks:
            return "not marked"
        return "cannot run" if not self.marks.ran else "wrong" if self.failed else "right"

    @property
    def fault(self) -> str:
        """Gives what went wrong in one sentence, or nothing."""
        return self.marks.fault.title if self.marks and self.marks.fault else self.error.partition("\n")[0]


class Gradebook(msgspec.Struct, frozen=True, kw_only=True):
    title: str
    seed: int
    # This gives each criterion's marks by its kind, in order.
    criteria: dict[str, float]
    grades: list[Grade]
    # These are the spreadsheets and the class's page. The students' pages lie in students/ beside them.
    files: list[Path] = []

    @property
    def max_score(self) -> float:
        return sum(self.criteria.values())


def as_number(score: float) -> str:
    """Writes 7 for 7.0, and 0.3 for the sum of 0.1 and 0.2."""
    return f"{score:.4f}".rstrip("0").removesuffix(".")
