"""A throwaway Hadoop cluster for tests. Needs mrlab's `testing` extra."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mrlab.testing.lab import HadoopLab

__all__ = ["HadoopLab"]


def __getattr__(name: str) -> object:
    # Every pytest run imports this package for its plugin, with or without testcontainers installed.
    if name != "HadoopLab":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from mrlab.testing.lab import HadoopLab

    return HadoopLab
