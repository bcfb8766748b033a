"""Reads the names that Canvas, Moodle and 学习通 give to what a student handed in."""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from mrlab.course.submissions.files import ARCHIVE_SUFFIX
from mrlab.loading.scripts import INTERPRETERS

Platform = Literal["Canvas", "Moodle", "学习通"]

_CANVAS = re.compile(
    r"(?P<name>.+?)(?P<late>_LATE|_late)?_(?P<id>\d+)_(?:(?P<upload>\d+)_(?P<file>.+)|(?P<text>(?:text|link)\.html))"
)
_MOODLE = re.compile(r"(?P<name>.*?)_(?P<id>\d+)_assignsubmission_[a-z]+(?:_(?P<file>.*))?")
_XUEXITONG = re.compile(r"(?P<id>[A-Za-z]{0,3}\d{5,})-\D.*")
_SENT_AGAIN = re.compile(r"(?P<stem>.+)-(?P<number>\d{1,3})(?P<suffix>\.\w+)")


@dataclass(frozen=True, kw_only=True)
class EntryName:
    """What the name of one entry of a download says."""

    platform: Platform
    student: str
    id: str
    # This is the student's own name for the entry. It is empty for a folder that the platform made.
    file: str
    late: bool = False
    # Canvas numbers uploads in the order of time.
    upload: int = 0


def read_names(names: Collection[str]) -> dict[str, EntryName]:
    """Returns what it can read of the entries' names. Canvas's form is so plain that most of them must have it."""
    if moodle := {name: found for name in names if (found := _MOODLE.fullmatch(name))}:
        return {
            name: EntryName(platform="Moodle", student=found["name"], id=found["id"], file=found["file"] or "")
            for name, found in moodle.items()
        }
    canvas = {name: found for name in names if (found := _CANVAS.fullmatch(name))}
    # In lab_1_2026001_wang.zip and lab_1_2026002_li.zip, "lab" is no student.
    shares_a_prefix = len({found["name"] for found in canvas.values()}) == 1 and (
        sum(1 for name in canvas if ARCHIVE_SUFFIX.search(name) or "." not in name) > 1
    )
    if len(canvas) * 2 <= len(names) or shares_a_prefix:
        return {}
    return {
        name: EntryName(
            platform="Canvas",
            student=found["name"],
            id=found["id"],
            file=found["file"] or found["text"],
            late=bool(found["late"]),
            upload=int(found["upload"] or 0),
        )
        for name, found in canvas.items()
    }


def student_number(name: str) -> str:
    """Returns the 学号 in a name of the form 学号-姓名, and otherwise nothing."""
    found = _XUEXITONG.fullmatch(name)
    return found["id"] if found else ""


def restore_names(folder: Path) -> list[str]:
    """Takes off the number that Canvas adds to a file that is sent again, as in mapper-1.py. Says what it renamed."""
    copies: dict[Path, list[tuple[int, Path]]] = defaultdict(list)
    for path in folder.iterdir():
        if found := _SENT_AGAIN.fullmatch(path.name):
            copies[folder / (found["stem"] + found["suffix"])].append((int(found["number"]), path))
    # With no mapper.py, the numbers in mapper-1.py and mapper-2.py may be the student's own, and count steps.
    if any(len(each) > 1 and not plain.exists() and plain.suffix == ".py" for plain, each in copies.items()):
        return []
    sources = [path for path in folder.iterdir() if path.suffix in (*INTERPRETERS, ".java", ".toml") and path.is_file()]
    code = b"".join(map(Path.read_bytes, sources))
    notes = []
    for plain, each in sorted(copies.items()):
        *earlier, latest = (path for _, path in sorted(each))
        # If the code uses the name with the number, the student chose it.
        if latest.is_file() and not plain.is_dir() and latest.name.encode() not in code:
            notes.append(f"{latest.name} was read as {plain.name}, since Canvas numbers a file that is sent again.")
            latest.replace(plain)
            for path in filter(Path.is_file, earlier):
                path.unlink()
    return notes
