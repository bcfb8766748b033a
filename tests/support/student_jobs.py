"""Reads the labelled jobs in tests/checking/student_jobs."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).parent.parent / "checking" / "student_jobs"


@dataclass(frozen=True)
class StudentJob:
    # These are the lessons of the job's faults. A right job has none.
    faults: list[str]
    # These are the command line's words for the input, such as orders.csv or orders=orders.csv.
    input: list[str]
    files: dict[str, str]

    def write(self, folder):
        for name, text in self.files.items():
            (folder / name).write_bytes(text.encode())


def read_jobs(*names):
    shared = _read("shared")
    jobs = {}
    for title, entry in (item for name in names for item in _read(name).items()):
        faults, inputs = entry.pop("faults"), entry.pop("input")
        files = {name: f"@{name}" for name in (word.rpartition("=")[2] for word in inputs)} | entry
        texts = {name: shared[text[1:]] if text.startswith("@") else text for name, text in files.items()}
        jobs[title] = StudentJob(faults, inputs, texts)
    return jobs


def _read(name):
    return tomllib.loads((FOLDER / f"{name}.toml").read_text(encoding="utf-8"))
