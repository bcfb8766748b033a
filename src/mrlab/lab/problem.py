"""Describes something that is wrong with the lab, and how to fix it."""

from collections.abc import Sequence
from dataclasses import dataclass

from mrlab.model.errors import MrlabError
from mrlab.paths import mrlab_command


@dataclass(frozen=True)
class Problem:
    reason: str
    fix: str
    # True if no job can finish until the problem is fixed.
    blocking: bool = True
    # True if the problem will not clear by itself during start-up.
    permanent: bool = False


def as_error(problems: Sequence[Problem]) -> MrlabError:
    fixes = dict.fromkeys(problem.fix for problem in problems)
    return MrlabError("\n".join(problem.reason for problem in problems), "\n".join(fixes))


def command_hint(words: str) -> str:
    """Returns an mrlab command as this user can type it."""
    return f"`{mrlab_command()} {words}`"
