"""Lays out local input in HDFS so that a job sees its files in the same order, and under the same names."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path
from urllib.parse import quote

from mrlab.model.errors import UsageError
from mrlab.model.job import Input, InputFile, Job, ShippedFile, Step
from mrlab.paths import display_path

_LONGEST_NAME_BYTES = 255
# Hadoop reads an input path as a comma-separated list of globs, and stores it as XML.
_NOT_LITERAL = re.compile(r'[*?\[\]{}\\,"\x00-\x1f\ufffe\uffff]')
_HIDDEN = ("_", ".")


@dataclass
class InputFolder:
    """A folder under the run's folder, and the local file behind each name in it."""

    path: str
    files: dict[str, Path] = field(default_factory=dict)

    @property
    def pattern(self) -> str:
        """Returns the path to give Hadoop as input. A `?` can match nothing else, as no folder here has a sibling."""
        pattern = _NOT_LITERAL.sub("?", self.path)
        # Hadoop skips a hidden folder only as the last part of a path.
        return f"{pattern}/*" if self._is_hidden else pattern

    def lists_last(self, name: str) -> bool:
        """True if Hadoop would list a file of this name after all that are here."""
        last = next(reversed(self.files))
        if self._is_hidden:  # The matches of a glob are sorted as Java sorts their addresses.
            return _as_java_sorts(name) > _as_java_sorts(last)
        return name.encode() > last.encode()

    @property
    def _is_hidden(self) -> bool:
        return self.path.rpartition("/")[2].startswith(_HIDDEN)


def input_folders(inputs: Sequence[Input]) -> list[list[InputFolder]]:
    """Returns each input's folders. Raises `UsageError` for a name that cannot be kept."""
    files = [file for each in inputs for file in each.files]
    kept_from = _first_kept_level([_parent(file.path) for file in files])
    count = 0

    def new_folder(names: Sequence[str]) -> InputFolder:
        nonlocal count
        count += 1
        return InputFolder("/".join([f"input{count}" if count > 1 else "input", *names]))

    laid_out = []
    for each in inputs:
        folders: list[InputFolder] = []
        last_parent = None
        for file in each.files:
            parent = _parent(file.path)
            names = parent.parts[kept_from:]
            _check_names(file, names)
            if parent != last_parent or not folders[-1].lists_last(file.path.name):
                folders.append(new_folder(names))
            folders[-1].files[file.path.name] = file.path
            last_parent = parent
        laid_out.append(folders if folders or each.addresses else [new_folder(())])
    return laid_out


def datasets(run: str, inputs: Sequence[Input], folders: Sequence[Sequence[InputFolder]]) -> list[tuple[str, ...]]:
    """Returns the paths by which Hadoop reads each input, once its folders lie in the run's."""
    return [
        (*(f"{run}/{folder.pattern}" for folder in uploaded), *each.addresses)
        for each, uploaded in zip(inputs, folders, strict=True)
    ]


class NamedDatasets:
    """Keeps the paths by which a Java driver is given the job's inputs and the results of its named steps."""

    def __init__(self, job: Job, loaded: Sequence[tuple[str, ...]]) -> None:
        self._named = {each.name: dataset for each, dataset in zip(job.inputs, loaded, strict=True) if each.name}
        # An input that the user named as one file is given by that file's path, which a driver can also open.
        self._lone_files = {
            dataset[0]: f"{dataset[0]}/{each.files[0].path.name}"
            for each, dataset in zip(job.inputs, loaded, strict=True)
            if len(each.files) == len(dataset) == 1
            and each.files[0].original in job.input_paths
            and re.fullmatch(r"[\w.-]+", each.files[0].path.name)
            and not dataset[0].endswith("*")
        }

    def add(self, step: Step, output: tuple[str, ...]) -> None:
        if step.name:
            self._named[step.name] = output

    def seen_by(self, source: tuple[str, ...]) -> dict[str, list[str]]:
        """Returns the paths by name, with what the step itself reads as "input"."""
        named = {**self._named, "input": source}
        return {name: [self._lone_files.get(path, path) for path in paths] for name, paths in named.items()}


def shipped_folders(top: str, files: Sequence[ShippedFile]) -> tuple[list[InputFolder], dict[str, str]]:
    """Lays shipped files out under `top`. Also returns their paths there, by their paths in a task's folder."""
    folders: dict[str, InputFolder] = {}
    paths = {}
    for file in files:
        for path in [file.path, *sorted(file.path.rglob("*"))]:
            name = "/".join([file.name, *path.relative_to(file.path).parts])
            if not any(map(_why_hdfs_refuses, name.split("/"))):
                paths[name] = f"{top}/{name}"
                if path.is_file():
                    folder, _, base_name = paths[name].rpartition("/")
                    folders.setdefault(folder, InputFolder(folder)).files[base_name] = path
    return list(folders.values()), paths


def _parent(file: Path) -> Path:
    return Path(os.path.abspath(file)).parent


def _first_kept_level(parents: Sequence[Path]) -> int:
    """Keeps the folders that a job may read data from, and leaves out those that only say where the user works.

    These are kept: a file's own folder, those below the current one, those that tell the files apart, and partition
    folders such as year=2026.
    """
    levels = zip(*(parent.parts for parent in parents), strict=False)
    shared = [names[0] for names in takewhile(lambda names: len(set(names)) == 1, levels)]
    level = min([len(shared), *(len(parent.parts) - 1 for parent in parents)])
    current = Path.cwd().parts
    if tuple(shared[: len(current)]) == current:
        level = min(level, len(current))
    partitions = [number for number, name in enumerate(shared) if "=" in name]
    return max(1, min([level, *partitions]))  # Level 0 is the root, or a drive.


def _check_names(file: InputFile, folders: Sequence[str]) -> None:
    shown = display_path(file.original).encode(errors="replace").decode()
    for name in (*folders, file.path.name):
        if reason := _why_hdfs_refuses(name):
            raise UsageError(
                f"The input {shown} cannot go to HDFS: the name {name!r} {reason}.", "Rename it, or use --on local."
            )
    if file.path.name.startswith(_HIDDEN):
        raise UsageError(
            f"Hadoop cannot read the input {shown}: it skips every file whose name starts with _ or a dot.",
            "Rename it, or use --on local.",
        )


def _why_hdfs_refuses(name: str) -> str | None:
    if ":" in name:
        return "has a colon"
    if re.search(r"[\ud800-\udfff]", name):
        return "is not UTF-8"
    if len(name.encode()) > _LONGEST_NAME_BYTES:
        return f"is longer than {_LONGEST_NAME_BYTES} bytes"
    return None


def _as_java_sorts(name: str) -> bytes:
    address = re.sub(r"[^\w!$&'()*+,.;=@~\xa1-\U0010ffff-]|\s", lambda found: quote(found[0]), name)
    return address.encode("utf-16-be")
