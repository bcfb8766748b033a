"""Hadoop Streaming's answers from processes on this machine, with no Java and no Docker."""

from mrlab.engines.local.conditions import Conditions, ValueOrder
from mrlab.engines.local.engine import LocalEngine
from mrlab.engines.local.keys import KeyField, KeyRules, Route
from mrlab.engines.local.lines import LineFormat, Pair
from mrlab.engines.local.records import Records
from mrlab.engines.local.splits import Split
from mrlab.engines.local.tap import CombinerTrace, MapTrace, ReduceTrace, StepTrace, Tap

__all__ = [
    "CombinerTrace",
    "Conditions",
    "KeyField",
    "KeyRules",
    "LineFormat",
    "LocalEngine",
    "MapTrace",
    "Pair",
    "Records",
    "ReduceTrace",
    "Route",
    "Split",
    "StepTrace",
    "Tap",
    "ValueOrder",
]
