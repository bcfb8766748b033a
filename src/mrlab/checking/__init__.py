"""Runs a job under everything that Hadoop is free to vary, and reports where its result changes."""

from mrlab.checking.checker import check_job
from mrlab.checking.options import Options
from mrlab.checking.report import Report

__all__ = ["Options", "Report", "check_job"]
