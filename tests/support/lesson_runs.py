"""Runs the bundled jobs for the lessons' tests."""

import os
import re
import sys
from pathlib import Path

import pytest

import mrlab

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "data"
JOBS = ROOT / "jobs"
TUTORIALS = ROOT.parent / "shared" / "tutorials"
needs_tutorials = pytest.mark.skipif(not TUTORIALS.is_dir(), reason="the tutorials are not beside this checkout")


def run_on_text(job, folder, content, **options):
    file = folder / "input.txt"
    file.write_bytes(content.encode() if isinstance(content, str) else content)
    return mrlab.run(job, [file], on="local", **options)


def shell_environment():
    """`python3` is the tests' own Python, which has mrjob."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return {**os.environ, "PATH": path, "PYTHONDONTWRITEBYTECODE": "1"}


def code_blocks(page, language, heading=""):
    """The fenced blocks of a Markdown page, or of one of its sections."""
    text = page.read_text(encoding="utf-8")
    if heading:
        text = text.partition(f"## {heading}\n")[2].partition("\n## ")[0]
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
