"""The errors that users see. The command line catches `MrlabError` once and prints it."""


class MrlabError(Exception):
    """Something went wrong that the user can fix. `advice` says how."""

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
