"""Gives Hadoop Streaming's answers from processes on this machine, with no Java and no Docker."""

from mrlab.engines.local.conditions import CombinerUse, Conditions, ValueOrder
from mrlab.engines.local.engine import LocalEngine

__all__ = ["CombinerUse", "Conditions", "LocalEngine", "ValueOrder"]
