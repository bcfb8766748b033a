"""The errors that users see. The command line catches `MrlabError` once and prints it."""

from collections.abc import Iterable


class MrlabError(Exception):
    """Something went wrong that the user can put right. `advice` says how."""

    exit_status = 1

    def __init__(self, message: str, advice: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.advice = advice

    def __str__(self) -> str:
        return f"{self.message}\n{self.advice}".rstrip()


class UsageError(MrlabError):
    """The request itself is wrong, so nothing was run."""

    exit_status = 2


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence that names the nearest choice, or nothing if none is near."""
    from difflib import get_close_matches

    return "".join(f"Did you mean {nearest}?" for nearest in get_close_matches(word, list(choices), n=1))
