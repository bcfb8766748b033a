"""The marks by which mrlab recognises the files that it wrote itself."""

from pathlib import Path

# This file in an output folder lists what mrlab wrote there. Hadoop skips names that start with a dot.
OUTPUT_MARKER = ".mrlab-output"
PAGE_MARK = b"<!doctype html><!-- mrlab explain "


def is_page(file: Path) -> bool:
    """True if `mrlab explain` wrote this file."""
    if file.suffix.lower() not in (".html", ".htm"):
        return False
    with file.open("rb") as source:
        return source.read(len(PAGE_MARK)) == PAGE_MARK
