"""Runs a job under everything that Hadoop is free to vary, and reports where its result changes."""

from mrlab.tools.check.checker import check
from mrlab.tools.check.options import Options
from mrlab.tools.check.report import Report

__all__ = ["Options", "Report", "check"]
