"""Gives mrjob's `mapper_raw` whole files. They are shipped, and the step's input is a list with a line for each."""

import json
import os
import re
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from mrlab.model.errors import UsageError
from mrlab.model.job import Input, InputFile, Loop, ShippedFile, Step

RAW_MAPPER = ShippedFile(Path(__file__).with_name("mrjob_raw_mapper.py"), "mrlab_raw_mapper.py")
# Each line of the list goes to a map task of its own.
LIST_FORMAT = "org.apache.hadoop.mapred.lib.NLineInputFormat"
_FOLDER = "mrlab-input"


def takes_whole_files(steps: Sequence[Step], loops: Sequence[Loop], input_names: Sequence[str | None]) -> bool:
    """True if the job starts with `mapper_raw`. Refuses a job in which another step would read the list of files."""
    first, *later = steps
    if not any(RAW_MAPPER in step.files for step in steps):
        return False
    shared = first.side_output or any(name in input_names for step in later for name in step.reads)
    if (
        shared
        or len(input_names) > 1
        or any(RAW_MAPPER in step.files for step in later)
        or (loops and loops[0].first == 1)
    ):
        raise UsageError(
            "mapper_raw works only in a job's first step, which must be the only one that reads the job's one input.",
            "Run that step as a job of its own with --output, and give its output to the rest.",
        )
    return True


def as_list_of_files(step: Step, source: Input, scratch: Path) -> tuple[Step, Input]:
    """Returns the step with the files to ship, and the input that lists them."""
    folder = scratch / _FOLDER
    folder.mkdir(parents=True)
    entries, remote_files = [], dict(step.remote_files)
    for number, file in enumerate(source.files):
        copy = shutil.copyfile(file.path, folder / f"{number}{_suffixes(file.path.name)}")
        entries.append((f"{_FOLDER}/{copy.name}", Path(os.path.abspath(file.original)).as_posix()))
    for number, address in enumerate(source.addresses):
        if re.search(r"[*?\[{]", address):
            raise UsageError(f"mapper_raw cannot take the pattern {address}.", "Name its files, or their folder.")
        name = f"{_FOLDER}-{number}{_suffixes(address)}"
        remote_files[name] = address
        entries.append((name, address))
    listing = scratch / "list-of-files"
    listing.write_text("".join(f"{json.dumps(entry)}\n" for entry in entries), encoding="ascii", newline="")
    # A --dry-run script carries the files that lie in `scratch`, and so it does not need mrlab's own copy.
    mapper = replace(RAW_MAPPER, path=shutil.copyfile(RAW_MAPPER.path, scratch / RAW_MAPPER.name))
    files = [mapper if file == RAW_MAPPER else file for file in step.files]
    if source.files:
        files.append(ShippedFile(folder, _FOLDER))
    listed_input = Input((InputFile(listing, Path(listing.name)),), name=source.name)
    return replace(step, files=tuple(files), remote_files=remote_files), listed_input


def _suffixes(name: str) -> str:
    """Keeps an ending such as .warc.gz, by which a script may choose how to read the file."""
    ending = re.search(r"(\.[A-Za-z0-9]+)+$", name)
    return ending[0] if ending else ""
