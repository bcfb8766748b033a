"""Lists and copies the files of a starter, a solution or a learner's work."""

import shutil
from collections.abc import Iterable
from pathlib import Path

from mrlab.course.observation import InputFiles


def files_in(folder: Path) -> list[Path]:
    """Leaves out what editors, Git and Python keep there."""
    files = []
    for path in sorted(folder.glob("[!.]*")):
        if path.is_file():
            files.append(path)
        elif path.name != "__pycache__" and not path.is_symlink():
            files += files_in(path)
    return files


def copy_files(files: Iterable[Path], source: Path, target: Path) -> None:
    """The copies can be edited even if mrlab is installed read-only."""
    for file in files:
        copy = target / file.relative_to(source)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)


def write_input(files: InputFiles, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, lines in files.items():
        (folder / name).write_bytes("".join(f"{line}\n" for line in lines).encode())


def is_free(path: Path) -> bool:
    """True if nothing is there, or only a folder with no files to lose."""
    return not path.exists() or (path.is_dir() and not any(path.glob("[!.]*")))
