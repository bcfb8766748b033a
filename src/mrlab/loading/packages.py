"""Reads requirements.txt, and gathers everything on this machine that it names, so that pip can run anywhere."""

import hashlib
import os
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from mrlab.loading.scripts import read_text
from mrlab.model.errors import MrlabError
from mrlab.model.job import Requirements, ShippedFile
from mrlab.paths import display_path

REQUIREMENTS = "requirements.txt"

_VALUE = r"""(?P<value>"[^"]*"|'[^']*'|\S+)"""
_LIST_OPTION = re.compile(rf"(?P<option>-[rc]\s*|--(?:requirement|constraint)[\s=]+){_VALUE}")
_INDEX_OPTION = re.compile(
    rf"(?<!\S)(?P<option>-[fi]\s*|--(?:find-links|(?:extra-|pypi-)?(?:index-)?url)[\s=]+){_VALUE}"
)
_PACKAGE = re.compile(
    r"(?:(?:-e|--editable)[\s=]*)?(?:[\w.-]+(?P<named_extras>\[[^]]*\])?\s*@\s*(?=file:))?"
    r"(?P<value>.+?)(?P<extras>\[[^]]*\])?(?P<rest>\s*;.*|\s+--.*)?"
)
_PACKAGE_FILE = re.compile(r".*\.(whl|zip|tar|tar\.\w+|tgz|tbz|txz)", re.IGNORECASE)
_INDEX_FILE = re.compile(rf"{_PACKAGE_FILE.pattern}|.*\.html?", re.IGNORECASE)
_LOCAL_REPOSITORY = re.compile(r"git\+(file:[^@#\s]+)")


def read_requirements(
    folder: Path, mrjob: bool, scratch: Path, files_in: Callable[[Path], Iterable[Path]]
) -> Requirements:
    """`files_in` yields the files of a folder that may leave this machine."""
    file = folder / REQUIREMENTS
    if not file.is_file():
        return Requirements(mrjob=mrjob)
    gatherer = _Gatherer(folder, scratch, files_in)
    gatherer.add_list(file)
    digest = hashlib.sha256()
    for name, path in sorted({**gatherer.files, **gatherer.revisions}.items()):
        with path.open("rb") as source:
            digest.update(os.fsencode(name) + hashlib.file_digest(source, "sha256").digest())
    files = tuple(ShippedFile(path, name) for name, path in gatherer.files.items())
    return Requirements(file, mrjob, files, digest.hexdigest())


class _Gatherer:
    """Lays out the folder in which pip runs. Each list is rewritten to name the local things by their places there."""

    def __init__(self, folder: Path, scratch: Path, files_in: Callable[[Path], Iterable[Path]]) -> None:
        self._folder, self._scratch, self._files_in = folder, scratch, files_in
        self._names: dict[Path, str] = {}
        self._unfinished: list[Path] = []
        self.files: dict[str, Path] = {}
        # pip reads a local Git repository where it lies. These files change with each of its commits.
        self.revisions: dict[str, Path] = {}

    def add_list(self, file: Path) -> str:
        if file.resolve() in self._unfinished:
            raise MrlabError(f"{display_path(file)} includes itself.", "Remove one of the -r or -c lines.")
        self._unfinished.append(file.resolve())
        name = f"requirements{len(self.files) or ''}.txt"
        self.files[name] = copy = self._scratch / name
        lines = [self._rewritten(line, file) for line in _logical_lines(read_text(file))]
        copy.parent.mkdir(parents=True, exist_ok=True)
        # Without the mark, pip on Windows would read the file in the system's code page.
        copy.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8-sig")
        self._unfinished.pop()
        return name

    def _rewritten(self, line: str, file: Path) -> str:
        if option := _LIST_OPTION.fullmatch(line):
            path = self._existing(option["value"], file, file.parent)
            return option["option"] + self.add_list(path) if path else line
        if line.startswith("-") and not line.startswith(("-e", "--editable")):
            return _INDEX_OPTION.sub(lambda option: self._rewritten_index(option, file), line)
        if repository := _LOCAL_REPOSITORY.search(line):
            git = (_local_path(repository[1]) or Path()) / ".git"
            refs = [git / "HEAD", git / "packed-refs", *git.glob("refs/**/*")]
            self.revisions |= {str(path): path for path in refs if path.is_file()}
        package = _PACKAGE.fullmatch(line)
        if (
            package
            and _names_a_path(package["value"])
            and (path := self._existing(package["value"], file, self._folder))
        ):
            # An editable package is installed as a copy, since a task cannot follow a link to this machine.
            return self._add(path) + (package["extras"] or package["named_extras"] or "") + (package["rest"] or "")
        return line

    def _rewritten_index(self, option: re.Match[str], file: Path) -> str:
        path = _local_path(option["value"])
        found = [base / path for base in (file.parent, self._folder) if (base / path).exists()] if path else []
        if not found:
            return option[0]
        # A page of links names the files beside it.
        folder, page = (found[0].parent, found[0].name) if found[0].is_file() else (found[0], "")
        return f'{option["option"]}"{self._add(folder, only=_INDEX_FILE)}/{page}"'

    def _existing(self, value: str, file: Path, base: Path) -> Path | None:
        path = _local_path(value)
        if path and not (base / path).exists():
            raise MrlabError(
                f"{display_path(file)} names {value}, which does not exist.",
                f"pip looks for it from {display_path(base)}.",
            )
        return path and base / path

    def _add(self, path: Path, only: re.Pattern[str] | None = None) -> str:
        real = path.resolve()
        # A wheel's file name says which Python it is for, so it must stay.
        name = self._names.setdefault(real, f"local/{len(self._names)}" + ("" if path.is_dir() else f"/{path.name}"))
        for file in self._files_in(real) if real.is_dir() else [real]:
            if only is None or only.fullmatch(file.name):
                self.files["/".join([name, *file.relative_to(real).parts])] = file
        return f"./{name}"


def _logical_lines(text: str) -> Iterator[str]:
    """Joins continued lines, and drops comments. A variable is filled in only where it makes a local path."""
    for line in re.sub(r"\\\r?\n", "", re.sub(r"(?m)(^|[ \t])#.*", "", text)).splitlines():
        expanded = re.sub(r"\$\{([A-Z0-9_]+)\}", lambda name: os.environ.get(name[1]) or name[0], line)
        if line.strip():
            # A variable in an address is most likely a password, which must not be written into a file.
            yield line.strip() if re.search(r"(?<!file)://", expanded) else expanded.strip()


def _names_a_path(value: str) -> bool:
    return bool(value.startswith((".", "file:")) or re.search(r"[/\\]", value) or _PACKAGE_FILE.fullmatch(value))


def _local_path(value: str) -> Path | None:
    value = value.strip("\"'")
    if value.startswith("file:"):
        from urllib.parse import urlsplit
        from urllib.request import url2pathname

        _, host, path, *_ = urlsplit(value)
        # Like pip on Windows, this takes what stands in the host's place for a drive or a file server.
        return Path(url2pathname(f"//{host}{path}" if os.name == "nt" and host not in ("", "localhost") else path))
    return None if "://" in value or "${" in value else Path(os.path.expanduser(value))
