"""A MapReduce lab. `run`, `streaming`, `check`, `explain` and `grade` do from Python what those commands do."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mrlab.api import JobFailed, MrlabError, Outcome, UsageError, Watcher, check, explain, grade, run, streaming

__version__ = "0.2.0"
__all__ = [
    "JobFailed",
    "MrlabError",
    "Outcome",
    "UsageError",
    "Watcher",
    "check",
    "explain",
    "grade",
    "run",
    "streaming",
]


def __getattr__(name: str) -> object:
    # The API is imported on first use, so that a command imports only what it needs.
    if name in __all__:
        return getattr(import_module("mrlab.api"), name)
    raise AttributeError(f"module 'mrlab' has no attribute {name!r}")
