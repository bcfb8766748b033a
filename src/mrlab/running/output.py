"""Writes part files to a folder: whole or not at all, and never over a file that mrlab did not write."""

import json
import shutil
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from mrlab.markers import OUTPUT_MARKER
from mrlab.model.errors import UsageError
from mrlab.paths import display_path
from mrlab.streaming_rules.codecs import open_decompressed

SUCCESS = "_SUCCESS"


def check_output(folder: Path, inputs: Iterable[Path]) -> None:
    """Refuses a folder that `write_output` must not write to."""
    target = folder.resolve()
    for path in inputs:
        if path.resolve().is_relative_to(target) or target.is_relative_to(path.resolve()):
            raise UsageError(
                f"The output, {display_path(folder)}, and the input, {display_path(path)}, lie one in the other.",
                "Choose another --output: mrlab never writes to its input.",
            )
    _own_files(folder)


def write_output(parts: Sequence[Path], folder: Path, *, replaceable: bool, mark_success: bool = True) -> list[Path]:
    """Moves the part files to `folder`. If `replaceable`, it may hold an earlier result, and a later run may too."""
    folder = folder.resolve()
    folder.parent.mkdir(parents=True, exist_ok=True)
    # The files are first gathered on the same disk, so that the rest needs only renames.
    with tempfile.TemporaryDirectory(prefix=".mrlab-", dir=folder if folder.is_dir() else folder.parent) as temporary:
        gathered = Path(temporary, "output")
        gathered.mkdir()
        names = [part.name for part in parts]
        for part in parts:
            shutil.move(part, gathered / part.name)
        if mark_success:
            (gathered / SUCCESS).touch()
            names.append(SUCCESS)
        if replaceable:
            (gathered / OUTPUT_MARKER).write_text(json.dumps({name: _stamp(gathered / name) for name in names}))
        if not folder.exists():
            gathered.rename(folder)
        elif replaceable:
            _replace(folder, gathered, names)
        else:
            raise existing_output(folder)
    return [folder / part.name for part in parts]


def read_decompressed(part: Path) -> bytes:
    with open_decompressed(part) as file:
        return file.read()


def existing_output(folder: Path) -> UsageError:
    return UsageError(
        f"The output folder {display_path(folder)} already exists.",
        "Hadoop never writes over a result. Remove the folder, or name another.",
    )


def _replace(folder: Path, gathered: Path, names: Sequence[str]) -> None:
    earlier = _own_files(folder)
    for name in names:
        if name not in earlier and (folder / name).exists():
            raise _not_ours(folder / name)
    # _SUCCESS is removed first and written last, so that a half-replaced folder never looks like a result.
    for name in sorted(earlier, key=lambda name: name != SUCCESS):
        (folder / name).unlink()
    for name in (OUTPUT_MARKER, *names):
        (gathered / name).replace(folder / name)


def _own_files(folder: Path) -> list[str]:
    """Returns the files that an earlier run wrote.

    The user's files may lie beside them, unless they look like parts.
    """
    if not folder.exists():
        return []
    if not folder.is_dir():
        raise UsageError(f"{display_path(folder)} is a file.", "--output takes a folder for the part files.")
    try:
        written = dict(json.loads((folder / OUTPUT_MARKER).read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        written = {}
    own = []
    for path in folder.iterdir():
        if path.is_file() and not path.is_symlink() and written.get(path.name) == _stamp(path):
            own.append(path.name)
        elif path.name in written or path.name.startswith("part-") or not (written or path.name.startswith(".")):
            raise _not_ours(path)
    return own


def _stamp(path: Path) -> list[int]:
    status = path.stat()
    return [status.st_size, status.st_mtime_ns]


def _not_ours(path: Path) -> UsageError:
    return UsageError(
        f"{display_path(path.parent)} holds {path.name}, which mrlab did not write or which has changed since.",
        "Name a new or empty folder for --output. Nothing was deleted.",
    )
