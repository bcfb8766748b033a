"""Chooses what of a job's folder goes to the tasks, and how each script is started there."""

import codecs
import re
import shutil
from collections.abc import Collection, Iterator, Sequence
from os.path import isabs, isfile
from pathlib import Path, PurePosixPath

from mrlab.engines.base import Watcher
from mrlab.model.errors import UsageError, did_you_mean
from mrlab.model.job import Shipment
from mrlab.model.jobfile import JOB_FILE
from mrlab.model.paths import shown
from mrlab.model.streaming_args import split_command
from mrlab.model.words import join_command
from mrlab.tools.explain.pagefile import is_page
from mrlab.tools.inputs import marked_encoding

# A larger file in the job's folder is taken for input that lies around, unless `files` names it.
LARGEST_FILE = 32 << 20
MOST_FILES = 2000
MOST_BYTES = 256 << 20

_NOT_FOR_TASKS = {JOB_FILE, "README.md", "expected.txt", "requirements.txt"}
_NOT_SHIPPED_FOLDER_HOLDS = ("pyvenv.cfg", "conda-meta", "_SUCCESS", ".mrlab-output")
# YARN writes link names into a shell script between double quotes, and HDFS refuses a colon.
_UNSHIPPABLE = re.compile(r'["$`\\:\x00-\x1f]')
_INTERPRETERS = {".py": ["python3"], ".sh": ["bash"], ".awk": ["awk", "-f"], ".pl": ["perl"], ".rb": ["ruby"]}
_PYTHON = re.compile(r"python[\d.]*(\.exe)?|py")


class Cargo:
    """The files that a job's tasks get. What must be changed on the way is a copy in `scratch`."""

    def __init__(self, folder: Path, scratch: Path, watcher: Watcher) -> None:
        self._folder = folder
        self._scratch = scratch
        self._watcher = watcher
        self._paths: dict[str, Path] = {}
        self._bytes = 0
        # From each file's path in a task's folder to the user's own file.
        self.originals: dict[str, Path] = {}
        # The shipments that `files` asks for.
        self.named: set[str] = set()

    @property
    def shipments(self) -> tuple[Shipment, ...]:
        return tuple(Shipment(path, name) for name, path in sorted(self._paths.items()))

    def add_folder(self, inputs: Collection[Path]) -> None:
        left_out = {path.resolve() for path in inputs} | {self._folder / name for name in _NOT_FOR_TASKS}
        for file in self._worth_shipping(self._folder, left_out):
            if (size := file.stat().st_size) > LARGEST_FILE:
                self._watcher.note(
                    f"{shown(file)} is over {LARGEST_FILE >> 20} MB and is not shipped. "
                    f"If the tasks read it, name it under `files` in {JOB_FILE}."
                )
                continue
            self._bytes += size
            if self._bytes > MOST_BYTES or len(self.originals) >= MOST_FILES:
                raise UsageError(
                    f"{shown(self._folder)} holds more than {MOST_FILES} files or {MOST_BYTES >> 20} MB, "
                    "and all of a job's folder is shipped to every task.",
                    "Give the job a folder of its own, with its input elsewhere.",
                )
            self._add_file(file, file.relative_to(self._folder).as_posix())

    def add_named(self, name: str) -> None:
        if not (self._folder / name).exists():
            raise self.missing(name)
        self.named.add(self.add(self._folder / name).partition("/")[0])

    def add(self, path: Path) -> str:
        """Ships a file or folder that the job names, and returns its path in a task's folder."""
        path = Path(path.parent.resolve(), path.name) if path.name != ".." else path.resolve()
        name = path.relative_to(self._folder).as_posix() if path.is_relative_to(self._folder) else path.name
        if _UNSHIPPABLE.search(name):
            raise UsageError(f"Hadoop cannot ship a file named {name!r}.", "Rename it.")
        for file in self._worth_shipping(path, ()) if path.is_dir() else [path]:
            self._add_file(file, PurePosixPath(name, *file.relative_to(path).parts).as_posix())
        return name

    def command(self, text: str, arguments: Sequence[str]) -> str:
        """A command from job.toml as Hadoop must be told it. It needs no shebang and no execute bit."""
        words = [text] if self._find(text) else split_command(text)
        if script := self._find(words[0] if words else ""):
            interpreter, name = _interpreter(script), self._add_script(script)
            words = [*interpreter, name if interpreter else f"./{name}", *words[1:]]
        elif words and (Path(words[0]).suffix in _INTERPRETERS or words[0].startswith("./")):
            raise self.missing(words[0])
        elif scripts := {at: script for at, word in enumerate(words) if (script := self._script_argument(word))}:
            words = [self._add_script(scripts[at]) if at in scripts else word for at, word in enumerate(words)]
            if _PYTHON.fullmatch(words[0]):
                words[0] = "python3"
        elif len(words) > 1 and _PYTHON.fullmatch(words[0]) and words[1].endswith(".py"):
            raise self.missing(words[1])
        else:
            return text  # a program of the system, which takes none of the job's arguments
        return join_command([*words, *arguments])

    def missing(self, name: str) -> UsageError:
        return UsageError(
            f"{shown(self._folder / JOB_FILE)} names {name}, which does not exist.",
            did_you_mean(name, self.originals) or f"Paths there are relative to the folder of {JOB_FILE}.",
        )

    def _find(self, name: str) -> Path | None:
        # Not Path.is_file, which raises on a word too long to be a name.
        return self._folder / name if isfile(self._folder / name) and not isabs(name) else self.originals.get(name)

    def _script_argument(self, word: str) -> Path | None:
        return self._find(word) if Path(word).suffix in _INTERPRETERS else None

    def _add_script(self, script: Path) -> str:
        name = next((name for name, original in self.originals.items() if original == script), None) or self.add(script)
        if script.suffix not in _INTERPRETERS and _interpreter(script):
            self._mend(name)
        return name

    def _add_file(self, file: Path, name: str) -> None:
        if name in self.originals:
            if not file.samefile(self.originals[name]):
                raise UsageError(
                    f"{shown(self.originals[name])} and {shown(file)} would both be shipped as {name}.", "Rename one."
                )
            return
        self.originals[name] = file
        top, _, rest = name.partition("/")
        self._paths[top] = self._scratch / top if rest else file
        if rest:  # a folder is shipped as a copy, which leaves out what must stay behind
            (self._scratch / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, self._scratch / name)
        if file.suffix in _INTERPRETERS:
            self._mend(name)

    def _mend(self, name: str) -> None:
        """Undoes what an editor on Windows does to a script. Python itself reads CRLF and UTF-8's mark."""
        content = saved = self.originals[name].read_bytes()
        if (encoding := marked_encoding(saved)) and encoding != "utf-8":
            content = saved.decode(encoding, "replace").encode()
        if not name.endswith(".py"):
            content = content.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")
        if content != saved:
            copy = self._scratch / name
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.unlink(missing_ok=True)
            copy.write_bytes(content)
            if "/" not in name:
                self._paths[name] = copy

    def _worth_shipping(self, folder: Path, left_out: Collection[Path]) -> Iterator[Path]:
        for path in sorted(folder.iterdir()):
            if path.name.startswith(".") or path.resolve() in left_out:
                continue
            if _UNSHIPPABLE.search(path.name):
                self._watcher.note(f"{shown(path)} is not shipped: Hadoop cannot take that name.")
            elif path.is_file() and not is_page(path):
                yield path
            elif path.is_dir() and not _stays_behind(path) and not folder.resolve().is_relative_to(path.resolve()):
                yield from self._worth_shipping(path, left_out)


def _stays_behind(folder: Path) -> bool:
    """Caches, virtual environments and the output of earlier runs."""
    return folder.name == "__pycache__" or any((folder / sign).exists() for sign in _NOT_SHIPPED_FOLDER_HOLDS)


def _interpreter(script: Path) -> list[str]:
    """By its suffix, or else by its shebang's last part, since the rest is a path of the author's machine."""
    if script.suffix in _INTERPRETERS:
        return _INTERPRETERS[script.suffix]
    with script.open("rb") as source:
        start = source.read(4096).decode("utf-8-sig", "replace")
    if shebang := re.match(r"#!\s*(?:\S*/)?(?:env\s+(?:-S\s+)?)?(\S.*)", start):
        program, *options = shebang[1].split()
        return ["python3" if _PYTHON.fullmatch(program) else program, *options]
    if "\0" in start:
        return []
    return ["python3"] if re.search(r"^(import|from) \w", start, re.MULTILINE) else ["bash"]
