"""Asks an assignment's generate.py for input, and refuses what cannot be a job's input."""

import os
import re
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import msgspec

from mrlab.course.assignment import GENERATOR_FILE, Assignment
from mrlab.course.observation import InputFiles
from mrlab.model.errors import UsageError
from mrlab.paths import display_path

_MAIN = Path(__file__).with_name("generator_main.py")
_SECONDS = 120
_SHAPE = 'Return the lines of each file by its name, as in {"input.txt": ["a,1", "b,2"]}.'


def generate(assignment: Assignment, seed: int, wanted: Sequence[int | Literal["large_key"]]) -> list[InputFiles]:
    """Returns an input for each size. A process of its own lets a set of strings have the same order each time."""
    script = assignment.folder / GENERATOR_FILE
    name = display_path(script)
    try:
        done = subprocess.run(
            [sys.executable, "-B", "-P", str(_MAIN), str(script), str(seed), *map(str, wanted)],
            cwd=assignment.folder,
            env={**os.environ, "PYTHONHASHSEED": "0", "PYTHONUTF8": "1"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        advice = f"It must work for each of the sizes {', '.join(map(str, wanted))}."
        raise UsageError(f"{name} did not end in {_SECONDS} seconds.", advice) from None
    if done.returncode:
        raise UsageError(f"{name} fails with the seed {seed}.", done.stderr.decode(errors="replace").strip())
    try:
        inputs = msgspec.json.decode(done.stdout, type=list[InputFiles])
    except msgspec.DecodeError:
        raise UsageError(f"{name} returns something other than lists of strings in a dict.", _SHAPE) from None
    for problem in filter(None, map(_problem_with, inputs)):
        raise UsageError(f"{name} {problem}.", _SHAPE)
    return inputs


def _problem_with(files: InputFiles) -> str | None:
    if not files:
        return "returns no file"
    for name, lines in files.items():
        # Hadoop skips a file whose name starts with _ or a dot, and would try to unpack one that ends in .gz.
        if not re.fullmatch(r"[^\W_][\w.-]*", name) or name.endswith((".gz", ".bz2", ".deflate")):
            return f"names a file {name!r}, which must be a plain text file's name of letters, digits, _, - and dots"
        if broken := next((line for line in lines if "\n" in line or "\r" in line), None):
            return f"gives {name} the line {broken!r}, which has a line end in it"
    return None
