"""A MapReduce lab. `run` and `streaming` do from Python what the commands of those names do."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mrlab.tools.api import JobFailed, MrlabError, Outcome, UsageError, Watcher, run, streaming

__version__ = "0.1.0"
__all__ = ["JobFailed", "MrlabError", "Outcome", "UsageError", "Watcher", "run", "streaming"]


def __getattr__(name: str) -> object:
    # On first use, so that a command imports only what it needs.
    if name in __all__:
        return getattr(import_module("mrlab.tools.api"), name)
    raise AttributeError(f"module 'mrlab' has no attribute {name!r}")
