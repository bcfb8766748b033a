"""Chooses the files that go to a job's tasks, and writes the commands that start its scripts there."""

import os
import posixpath
import re
import shutil
from collections.abc import Collection, Iterator, Sequence
from os.path import isabs, isfile
from pathlib import Path, PurePosixPath

from mrlab.loading.formats import is_litter
from mrlab.loading.jobfile import JOB_FILE
from mrlab.loading.private_files import has_private_name, is_private
from mrlab.loading.scripts import INTERPRETERS, PYTHON, interpreter, mended
from mrlab.markers import OUTPUT_MARKER, is_page
from mrlab.model.errors import UsageError
from mrlab.model.job import ShippedFile
from mrlab.paths import display_path
from mrlab.streaming_rules.commands import join_command, split_command
from mrlab.streaming_rules.listing import is_remote
from mrlab.text import did_you_mean, listed
from mrlab.watcher import Watcher

# A larger file in the job's folder is assumed to be input, and is shipped only if the job names it.
LARGEST_FILE = 32 << 20
MOST_FILES = 2000
MOST_BYTES = 256 << 20

_NOT_FOR_TASKS = {JOB_FILE, "README.md", "expected.txt", "requirements.txt"}
_NOT_SHIPPED_FOLDER_HOLDS = ("pyvenv.cfg", "conda-meta", "_SUCCESS", OUTPUT_MARKER)
# YARN writes link names into a shell script between double quotes, and HDFS refuses a colon.
_UNSHIPPABLE = re.compile(r'["$`\\:\x00-\x1f]')

_PRIVATE = "a private key or credentials"
_LARGE = f"over {LARGEST_FILE >> 20} MB"


class JobFiles:
    """Collects the files that a job's tasks get. A file that must be converted is copied to `scratch`."""

    def __init__(self, folder: Path, scratch: Path, watcher: Watcher) -> None:
        self._folder = folder
        self._scratch = scratch
        self._watcher = watcher
        self._paths: dict[str, Path] = {}
        # The user is told of these files, by the reason why they stay behind.
        self._left_behind: dict[str, dict[Path, None]] = {_PRIVATE: {}, _LARGE: {}}
        self._shipped_to_one_step: set[Path] = set()
        # This maps each file's path in a task's folder to the user's own file.
        self.originals: dict[str, Path] = {}
        # These are the names in a task's folder that the user asked for outright.
        self.named: set[str] = set()
        self.remote_files: dict[str, str] = {}

    @property
    def shipped_files(self) -> tuple[ShippedFile, ...]:
        return tuple(ShippedFile(path, name) for name, path in sorted(self._paths.items()))

    def add_folder(self, left_out: Collection[Path]) -> None:
        """Ships the job's folder, but for these paths and for the names that other files have taken."""
        taken = [self._folder / name for name in (*_NOT_FOR_TASKS, *self._paths, *self.remote_files)]
        total = 0
        for file in self._worth_shipping(self._folder, {path.resolve() for path in left_out}, skipped=set(taken)):
            if (size := file.stat().st_size) > LARGEST_FILE:
                self._left_behind[_LARGE][file] = None
                continue
            total += size
            if total > MOST_BYTES or len(self.originals) >= MOST_FILES:
                raise UsageError(
                    f"{display_path(self._folder)} holds more than {MOST_FILES} files or {MOST_BYTES >> 20} MB, "
                    "and all of a job's folder is shipped to every task.",
                    "Give the job a folder of its own, with its input elsewhere.",
                )
            self._add_file(file, file.relative_to(self._folder).as_posix())

    def add_named(self, name: str) -> None:
        """Ships an entry of `files` in job.toml."""
        if is_remote(name):
            self.add_remote(name)
        elif (self._folder / name).exists():
            self.named.add(self.add(self._folder / name).partition("/")[0])
        else:
            raise self.missing(name)

    def add_option(self, file: str) -> None:
        """Ships a --file under its base name, as Hadoop's -files does. Call this before `add_folder`."""
        if is_remote(file):
            self.add_remote(file)
        elif path := next((path for path in (Path(file), self._folder / file) if path.exists()), None):
            self.named.add(self.add(path, Path(os.path.abspath(path)).name))
        else:
            raise UsageError(f"--file {file} does not exist.", f"Relative paths start at {Path.cwd()}.")

    def add_remote(self, address: str) -> None:
        address, _, name = address.partition("#")
        name = name or posixpath.basename(address.rstrip("/"))
        if name in self._paths or self.remote_files.setdefault(name, address) != address:
            raise UsageError(f"{address} and another file would both be shipped as {name}.", "Add #NAME to it.")

    def add(self, path: Path, name: str | None = None) -> str:
        """Ships a file or folder that the job names, and returns its path in a task's folder."""
        path = Path(path.parent.resolve(), path.name) if path.name != ".." else path.resolve()
        name = name or (path.relative_to(self._folder).as_posix() if path.is_relative_to(self._folder) else path.name)
        if _UNSHIPPABLE.search(name):
            raise UsageError(f"Hadoop cannot ship a file named {name!r}.", "Rename it.")
        for file in self._worth_shipping(path) if path.is_dir() else [path]:
            self._add_file(file, PurePosixPath(name, *file.relative_to(path).parts).as_posix())
        return name

    def add_argument(self, word: str, *folders: Path) -> str:
        """Ships the file that an argument names, alone or after a `=`. Returns the argument that finds it in a task."""
        option, equals, value = word.partition("=")
        for prefix, typed in (("", word), (option + equals, value)):
            # `Path.is_file` would raise an error for a word that is too long to be a file name.
            if file := next((folder / typed for folder in folders if typed and isfile(folder / typed)), None):
                return prefix + self._add_argument_file(file, typed)
        return word

    def _add_argument_file(self, file: Path, typed: str) -> str:
        name = posixpath.normpath(typed)
        shipped_as = [each for each, original in self.originals.items() if original.samefile(file)]
        if shipped_as:
            return typed if name in shipped_as else shipped_as[0]
        if is_private(file):
            self._left_behind[_PRIVATE][file.resolve()] = None
            return typed
        # The argument stays as it was typed where it can, since it may only happen to be a file's name.
        if isabs(name) or name.startswith(".") or _UNSHIPPABLE.search(name) or not self.is_free(name.split("/")[0]):
            name = _UNSHIPPABLE.sub("_", file.name)
            while not self.is_free(name):
                name = f"option-{name}"
        self.add(file, name)
        renamed = "" if name == typed else f" The tasks get it as {name}."
        self._watcher.note(f"Shipping {display_path(file)}, which the job's arguments name.{renamed}")
        return name

    def is_free(self, name: str) -> bool:
        return name not in self._paths and name not in self.remote_files

    def for_one_step(self, path: Path, name: str) -> ShippedFile:
        """Prepares a file or folder that an mrjob script asks for. A folder goes whole, but for its private files."""
        self._shipped_to_one_step.add(path.resolve())
        if not path.is_dir():
            is_shipped = name in self.originals and self.originals[name].samefile(path)
            return ShippedFile(self._paths[name] if is_shipped else path, name)

        def private_names(folder: str, names: list[str]) -> list[str]:
            private = [Path(folder, each).resolve() for each in names if is_private(Path(folder, each))]
            self._left_behind[_PRIVATE] |= dict.fromkeys(private)
            return [each for each in names if Path(folder, each).resolve() in private]

        copy = self._scratch / f".folder{len(self._shipped_to_one_step)}" / name
        return ShippedFile(shutil.copytree(path, copy, ignore=private_names, dirs_exist_ok=True), name)

    def files_in(self, folder: Path) -> list[Path]:
        """Returns a folder's files that may leave this machine, with the private ones that the job names."""
        named = (path for path in self.originals.values() if path.is_relative_to(folder))
        return sorted({*self._worth_shipping(folder), *named})

    def report_left_behind(self) -> None:
        shipped = {path.resolve() for path in self.originals.values()} | self._shipped_to_one_step
        for reason, paths in self._left_behind.items():
            left = [path for path in paths if not any(each.is_relative_to(path.resolve()) for each in shipped)]
            if left:
                self._watcher.note(
                    f"Not shipped, as {reason}: {listed(dict.fromkeys(map(display_path, left)))}. "
                    f"If the tasks need such a file, name it with --file, or under `files` in {JOB_FILE}."
                )

    def command(self, text: str, arguments: Sequence[str]) -> str:
        """Turns a command from job.toml into one for Hadoop, so that its script needs no shebang and no execute bit."""
        words = [text] if self._find(text) else split_command(text)
        if script := self._find(words[0] if words else ""):
            program, name = interpreter(script), self._add_script(script)
            own_arguments = (self.add_argument(word, self._folder) for word in words[1:])
            words = [*program, name if program else f"./{name}", *own_arguments]
        elif words and (Path(words[0]).suffix in INTERPRETERS or words[0].startswith("./")):
            raise self.missing(words[0])
        elif scripts := {at: script for at, word in enumerate(words) if (script := self._script_argument(word))}:
            for at in range(min(scripts), len(words)):
                words[at] = (
                    self._add_script(scripts[at]) if at in scripts else self.add_argument(words[at], self._folder)
                )
            if PYTHON.fullmatch(words[0]):
                words[0] = "python3"
        elif len(words) > 1 and PYTHON.fullmatch(words[0]) and words[1].endswith(".py"):
            raise self.missing(words[1])
        else:
            return text  # This is a program of the system, which takes none of the job's arguments.
        return join_command([*words, *arguments])

    def missing(self, name: str) -> UsageError:
        return UsageError(
            f"{display_path(self._folder / JOB_FILE)} names {name}, which does not exist.",
            did_you_mean(name, self.originals) or f"Paths there are relative to the folder of {JOB_FILE}.",
        )

    def _find(self, name: str) -> Path | None:
        in_folder = self._folder / name if isfile(self._folder / name) and not isabs(name) else None
        return self.originals.get(name) or in_folder

    def _script_argument(self, word: str) -> Path | None:
        return self._find(word) if Path(word).suffix in INTERPRETERS else None

    def _add_script(self, script: Path) -> str:
        name = next((name for name, original in self.originals.items() if original == script), None) or self.add(script)
        if script.suffix not in INTERPRETERS and interpreter(script):
            self._mend(name)
        return name

    def _add_file(self, file: Path, name: str) -> None:
        if name in self.originals:
            if not file.samefile(self.originals[name]):
                raise UsageError(
                    f"{display_path(self.originals[name])} and {display_path(file)} would both be shipped as {name}.",
                    "Rename one.",
                )
            return
        self.originals[name] = file
        top, _, rest = name.partition("/")
        self._paths[top] = self._scratch / top if rest else file
        if rest:  # A folder is shipped as a copy, which leaves out what must stay behind.
            (self._scratch / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, self._scratch / name)
        if file.suffix in INTERPRETERS:
            self._mend(name)

    def _mend(self, name: str) -> None:
        script = self.originals[name]
        saved = script.read_bytes()
        content, from_gbk = mended(saved, is_python=script.suffix == ".py")
        if from_gbk:
            self._watcher.note(f"{display_path(script)} is saved as GBK. The tasks get a copy in UTF-8.")
        if content != saved:
            copy = self._scratch / name
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.unlink(missing_ok=True)
            copy.write_bytes(content)
            if "/" not in name:
                self._paths[name] = copy

    def _worth_shipping(
        self, folder: Path, left_out: Collection[Path] = (), skipped: Collection[Path] = ()
    ) -> Iterator[Path]:
        """Yields a folder's files at any depth. `left_out` holds resolved paths, and `skipped` entries of `folder`."""
        for path in sorted(folder.iterdir()):
            if path in skipped or path.resolve() in left_out or is_litter(path.name) or _is_generated(path):
                continue
            if path.name.startswith(".") and not has_private_name(path.name):
                continue
            if is_private(path):
                self._left_behind[_PRIVATE][path] = None
            elif _UNSHIPPABLE.search(path.name):
                self._watcher.note(f"{display_path(path)} is not shipped: Hadoop cannot take that name.")
            elif path.is_file():
                yield path
            elif path.is_dir() and not folder.resolve().is_relative_to(path.resolve()):
                yield from self._worth_shipping(path, left_out)


def _is_generated(path: Path) -> bool:
    """True for a cache, a virtual environment, the output of an earlier run, or a page from `mrlab explain`."""
    if not path.is_dir():
        return path.is_file() and is_page(path)
    return path.name == "__pycache__" or any((path / sign).exists() for sign in _NOT_SHIPPED_FOLDER_HOLDS)
