"""Writes the page to disk. Its first line shows that mrlab wrote it, and whether it has been edited since."""

import hashlib
import os
import tempfile
from collections.abc import Iterable
from pathlib import Path

from mrlab.markers import PAGE_MARK
from mrlab.model.errors import UsageError
from mrlab.paths import display_path

LARGEST_PAGE = 2_000_000
_ADVICE = "Name another page with --output."


def check_target(page: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuses a path that `write_page` must not write to."""
    if page.is_dir():
        raise UsageError(
            f"{display_path(page)} is a folder.", f"--output takes a file, such as {display_path(page / 'run.html')}."
        )
    if page.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"A browser would not open {display_path(page)} as a page.", "End the name with .html.")
    for path in inputs:
        if page.resolve().is_relative_to(path.resolve()):
            raise UsageError(f"{display_path(page)} would become part of the input, {display_path(path)}.", _ADVICE)
    folder = next(parent for parent in page.resolve().parents if parent.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise UsageError(
            f"{display_path(page)} cannot be written: {display_path(folder)} is not a folder that you may write to.",
            _ADVICE,
        )
    if page.exists() and not _as_written(page):
        raise UsageError(f"{display_path(page)} exists, and mrlab did not write it or it has changed since.", _ADVICE)


def write_page(page: Path, html: str) -> None:
    """Writes the page whole or not at all."""
    check_target(page)
    page = page.resolve()
    page.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".mrlab-", dir=page.parent) as scratch:
        draft = Path(scratch, page.name)
        draft.write_bytes(_stamped(html.encode()))
        draft.replace(page)


def _stamped(html: bytes) -> bytes:
    return PAGE_MARK + hashlib.sha256(html).hexdigest()[:16].encode() + b" -->\n" + html


def _as_written(page: Path) -> bool:
    if not page.is_file() or page.stat().st_size > LARGEST_PAGE:
        return False
    content = page.read_bytes()
    return content == _stamped(content.partition(b"\n")[2])
