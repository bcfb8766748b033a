"""Runs Python once on this machine, with what a step's tasks would have."""

import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from typing import NamedTuple

from mrlab.engines.requirements import copy_files, with_local_packages
from mrlab.model.job import StreamingStep
from mrlab.scratch import scratch_folder
from mrlab.watcher import Watcher


class PythonRun(NamedTuple):
    # This is None if the time ran out.
    status: int | None
    stdout: str
    stderr: str


# It takes the step, Python's arguments, and the seconds that it may take.
RunPython = Callable[[StreamingStep, Sequence[str], int], PythonRun]


def run_python_here(watcher: Watcher, step: StreamingStep, arguments: Sequence[str], seconds: int) -> PythonRun:
    step = with_local_packages(step, watcher)
    with scratch_folder() as scratch:
        try:
            done = subprocess.run(
                [sys.executable, *arguments],
                cwd=copy_files(step.files, scratch / "files"),
                env={**os.environ, **step.environment},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=seconds,
                check=False,
            )
        except subprocess.TimeoutExpired:
            return PythonRun(None, "", "")
    return PythonRun(done.returncode, done.stdout, done.stderr)
