"""Finds a program's Java files, and among them those that one main class needs."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from mrlab.loading.java.source_file import SourceFile

# Maven, Gradle, IntelliJ and Eclipse write to these folders of a project.
BUILD_FOLDERS = ("target", "build", "out", "bin")
_NOT_CLASSES = ("module-info.java", "package-info.java")


def java_files(folder: Path) -> Iterator[Path]:
    """Yields the Java files at any depth, without a project's tests and what its tools have generated."""
    for parent, folders, files in os.walk(folder):
        here = Path(parent)
        left_out = {"__MACOSX"}
        if "src" in folders:
            left_out |= set(BUILD_FOLDERS)
        if here.name == "src" and "main" in folders:
            left_out.add("test")
        folders[:] = sorted(name for name in folders if name not in left_out and not name.startswith("."))
        yield from (here / name for name in sorted(files) if _is_class_source(name))


def source_root(source: SourceFile) -> Path:
    """Returns the folder in which the file's package starts, or the file's own if it lies in no such folders."""
    names = tuple(filter(None, source.package.split(".")))
    folder = source.path.parent
    return folder.parents[len(names) - 1] if names and folder.parts[-len(names) :] == names else folder


def neighbours(source: SourceFile) -> list[Path]:
    """Returns the files that a lone Java file may use. It may lie in a home folder, so the search stays narrow."""
    root = source_root(source)
    packages = [source.package, *re.findall(r"\bimport\s+(?:static\s+)?(\w+)\.", source.uncommented)]
    folders = {root / package.partition(".")[0] for package in packages if package}
    beside = [path for path in source.path.parent.iterdir() if _is_class_source(path.name) and path.is_file()]
    return sorted({*beside, *(path for folder in folders for path in java_files(folder))})


def needed_sources(start: SourceFile, others: Sequence[SourceFile], settings: Iterable[str]) -> list[SourceFile]:
    """Returns `start` and the files that it names, even indirectly, so that a broken file elsewhere does no harm.

    `settings` are arguments and values of properties, which may name a class too.
    """
    # Where two files declare one class, as copies of an exercise do, the one nearest to the main class counts.
    classes: dict[tuple[str, str], SourceFile] = {}
    for source in sorted([start, *others], key=lambda source: _distance(source, start)):
        for name in (*(name for name in source.declared.types if "$" not in name), source.path.stem):
            classes.setdefault((source.package, name), source)

    named = {word.partition("$")[0] for text in settings for word in re.findall(r"[\w.$]+", text)}
    needed = [start, *(source for (_, name), source in classes.items() if source.qualified(name) in named)]
    for user in needed:
        own = {name.rpartition("$")[2] for name in user.declared.types}
        for (package, name), source in classes.items():
            if source in needed or name not in user.words:
                continue
            is_qualified = package and re.search(rf"\b{re.escape(package)}\.({name}\b|\*)", user.uncommented)
            if is_qualified or (package == user.package and name not in own):
                needed.append(source)
    return list(dict.fromkeys(needed))


def _distance(source: SourceFile, start: SourceFile) -> tuple[bool, int]:
    return source is not start, len(Path(os.path.relpath(source.path, start.path.parent)).parts)


def _is_class_source(name: str) -> bool:
    return name.endswith(".java") and not name.startswith(".") and name not in _NOT_CLASSES
