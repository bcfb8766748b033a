"""Turns what an engine saw into the cause, the user's own line, the record, and what to do."""

from mrlab.tools.diagnosis.endings import describe
from mrlab.tools.diagnosis.investigate import investigate
from mrlab.tools.diagnosis.scene import Scene

__all__ = ["Scene", "describe", "investigate"]
