"""Starts a job or an assignment from a template."""

import shutil
from pathlib import Path

from mrlab.model.errors import UsageError
from mrlab.paths import LAB_HOME, display_path

_TEMPLATES = LAB_HOME / "jobs" / "_templates"


def new_job(folder: Path, kind: str) -> list[str]:
    """Returns the names of the files that it wrote."""
    if folder.exists() and (not folder.is_dir() or any(not path.name.startswith(".") for path in folder.iterdir())):
        raise UsageError(f"{display_path(folder)} already exists, and is not empty.", "Choose another name.")
    # The jobs share a sample and its expected result. An assignment generates its own.
    files = {} if kind == "assignment" else {path.name: path for path in _TEMPLATES.iterdir()}
    files |= {path.relative_to(_TEMPLATES / kind).as_posix(): path for path in (_TEMPLATES / kind).rglob("*")}
    names = sorted(name for name, path in files.items() if path.is_file() and "__pycache__" not in name)
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(files[name], folder / name)
    return names
