"""Measures the most memory that a reducer's own objects take, which is the same on any machine and under any load."""

import atexit
import os
import tracemalloc

from . import MEMORY_COUNTERS


def measure() -> None:
    tracemalloc.start()
    atexit.register(_report, os.environ.get("mapreduce_task_partition"))


def _report(reducer: "str | None") -> None:
    peak = tracemalloc.get_traced_memory()[1]
    os.write(2, f"\nreporter:counter:{MEMORY_COUNTERS},reducer {reducer},{peak}\n".encode())
