"""Starts a job from a template."""

import shutil
from pathlib import Path

from mrlab.model.errors import UsageError
from mrlab.model.paths import LAB_HOME, shown

_TEMPLATES = LAB_HOME / "jobs" / "_templates"


def new_job(folder: Path, kind: str) -> list[str]:
    """The names of the files that it wrote."""
    if folder.exists() and (not folder.is_dir() or any(not path.name.startswith(".") for path in folder.iterdir())):
        raise UsageError(f"{shown(folder)} already exists, and is not empty.", "Choose another name.")
    folder.mkdir(parents=True, exist_ok=True)
    files = sorted(path for source in (_TEMPLATES, _TEMPLATES / kind) for path in source.iterdir() if path.is_file())
    for file in files:
        shutil.copyfile(file, folder / file.name)
    return [file.name for file in files]
