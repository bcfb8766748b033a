"""Runs the bundled jobs for the lessons' tests."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import mrlab

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "data"
JOBS = ROOT / "jobs"
MAPPERS = {
    "friends": "friendship_mapper.py",
    "join": "order_mapper.py",
    "pagerank": "link_mapper.py",
    "kmeans": "sample_mapper.py",
}
TUTORIALS = ROOT.parent / "shared" / "tutorials"
needs_tutorials = pytest.mark.needs_files(TUTORIALS)


def save(folder, content):
    """Saves one input, or a dictionary of named ones, and returns what `mrlab.run` takes for it."""
    if isinstance(content, dict):
        return {name: [_save(folder / f"{name}.txt", text)] for name, text in content.items()}
    return [_save(folder / "input.txt", content)]


def _save(file, content):
    file.write_bytes(content.encode() if isinstance(content, str) else content)
    return file


def run_on_text(job, folder, content, **options):
    return mrlab.run(job, save(folder, content), on="local", **options)


def shell_environment():
    """`python3` is the tests' own Python, which has mrjob."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return {**os.environ, "PATH": path, "PYTHONDONTWRITEBYTECODE": "1"}


def pipe(job, text, *arguments, script=None):
    """Runs one script, by default the first mapper, with no loader before it, as on input that lies in HDFS."""
    return subprocess.run(
        [sys.executable, JOBS / job / (script or MAPPERS.get(job, "mapper.py")), *arguments],
        input=text,
        env={**shell_environment(), "PYTHONPATH": str(JOBS / "_shared"), "PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
    )


def code_blocks(page, language, heading=""):
    """The fenced blocks of a Markdown page, or of one of its sections."""
    text = page.read_text(encoding="utf-8")
    if heading:
        text = text.partition(f"## {heading}\n")[2].partition("\n## ")[0]
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
