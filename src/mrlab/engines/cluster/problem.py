"""Something that is wrong with the lab, and how the user puts it right."""

from collections.abc import Sequence
from dataclasses import dataclass

from mrlab.model.errors import MrlabError
from mrlab.model.paths import own_command


@dataclass(frozen=True)
class Problem:
    reason: str
    fix: str
    # No job can finish until it is put right.
    blocking: bool = True
    # It is no stage of a start, so there is no point in waiting.
    lasting: bool = False


def as_error(problems: Sequence[Problem]) -> MrlabError:
    fixes = dict.fromkeys(problem.fix for problem in problems)
    return MrlabError("\n".join(problem.reason for problem in problems), "\n".join(fixes))


def typed(words: str) -> str:
    """A mrlab command as this user can type it."""
    return f"`{own_command()} {words}`"
