"""Divides a class's folder or zip among its students."""

import contextlib
import os
import re
import shutil
import zipfile
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from mrlab.course.submissions.downloads import EntryName, Platform, read_names, restore_names, student_number
from mrlab.course.submissions.files import (
    ARCHIVE_SUFFIX,
    CODE_SUFFIXES,
    FOLDER_MARK,
    Copier,
    File,
    archive_files,
    folder_files,
)
from mrlab.loading.archives import ARCHIVE_ERRORS, NeedsPassword, zip_members
from mrlab.model.errors import UsageError
from mrlab.paths import display_path
from mrlab.scratch import scratch_folder

_MOST_WRAPPERS = 5
_PARTS_OF_A_JOB = {"job.toml", "pom.xml", "mapper.py", "src"}
_STARTS_A_JOB = re.compile(rb"MRJob|void\s+main")
_WHAT_IT_TAKES = "SUBMISSIONS is a folder with an entry for each student, or the class's zip."

# This maps the name of each file or folder at one level to all its files.
_Entries = Mapping[str, list[File]]


@dataclass(frozen=True, kw_only=True)
class Submission:
    # No other student of the class has this name.
    student: str
    files: tuple[File, ...]
    platform: Platform | None = None
    # This is Canvas's user, Moodle's participant, or the student number in 学习通.
    id: str = ""
    late: bool = False

    def copy_to(self, folder: Path) -> list[str]:
        """Returns notes on the files that it left out or renamed. Raises `CannotUnpack`."""
        copier = Copier()
        copier.copy(self.files, folder)
        return copier.notes + (restore_names(folder) if self.platform == "Canvas" else [])


@contextlib.contextmanager
def open_class(path: Path, left_out: Collection[Path] = ()) -> Iterator[list[Submission]]:
    """Yields the submissions by name. It unpacks none of them, so that one which is huge harms no other.

    `left_out` are the teacher's own files, which may lie in the folder.
    """
    shown = display_path(path)
    with contextlib.ExitStack() as stack:
        if path.is_dir():
            inside = (each.resolve() for each in left_out if each.resolve().is_relative_to(path.resolve()))
            own = {each.relative_to(path.resolve()).parts for each in inside}
            files = [file for file in folder_files(path) if not any(file.parts[: len(each)] == each for each in own)]
        elif not path.is_file():
            raise UsageError(f"There is no folder or file named {shown}.", _WHAT_IT_TAKES)
        else:
            try:
                files = _zip_files(stack.enter_context(zipfile.ZipFile(path)), shown)
            except ARCHIVE_ERRORS as error:
                advice = f"{_WHAT_IT_TAKES} Unpack an archive of any other kind, and name the folder."
                raise UsageError(f"{shown} cannot be read as a zip: {error}.", advice) from None
        entries = _without_wrappers(_entries(files), stack)
        if not entries:
            raise UsageError(f"{shown} holds no submission.", _WHAT_IT_TAKES)
        parts = sorted(name for name in entries if name in _PARTS_OF_A_JOB and _is_file(entries[name]))
        if parts and not _holds_several_jobs({name: entries[name] for name in entries.keys() - _PARTS_OF_A_JOB}):
            raise UsageError(
                f"{shown} is one job and not a class, since it holds {parts[0]}.",
                f"{_WHAT_IT_TAKES} To mark this job alone, name a folder that holds only its folder.",
            )
        yield _submissions(entries)


def _zip_files(archive: zipfile.ZipFile, shown: str) -> list[File]:
    for entry in archive.infolist():
        if entry.filename.endswith("/"):
            entry.orig_filename += FOLDER_MARK
    return list(archive_files(zip_members(archive, shown)))


def _entries(files: Iterable[File]) -> _Entries:
    entries = defaultdict(list)
    for file in files:
        # A path that leads out of the class's zip from its top belongs to nobody.
        if not (file.at(file.parts[0]).is_clutter or file.at(file.parts[0]).leads_out):
            entries[file.parts[0]].append(file)
    return entries


def _is_file(entry: list[File]) -> bool:
    return len(entry[-1].parts) == 1


def _inside(entry: list[File]) -> list[File]:
    """Returns a folder's files by their paths from it. A file stays as it is."""
    return [file.at(*(file.parts[1:] or file.parts)) for file in entry]


def _without_wrappers(entries: _Entries, stack: contextlib.ExitStack) -> _Entries:
    """Goes down through lone folders and zips until it finds a class. If there is none, the entry is one student's."""
    inner = entries
    for _ in range(_MOST_WRAPPERS):
        if len(inner) != 1 or _has_platform_names(inner):
            break
        inner = _contents(next(iter(inner.values())), stack)
        if _PARTS_OF_A_JOB & inner.keys():
            break
        if _has_platform_names(inner) or _holds_several_jobs(inner):
            return _without_sections(inner, stack)
    return _without_sections(entries, stack)


def _without_sections(entries: _Entries, stack: contextlib.ExitStack) -> _Entries:
    """Joins the sections of a course, if each entry is the download for one of them."""
    if _has_platform_names(entries):
        return entries
    files = []
    for entry in entries.values():
        section = _contents(entry, stack)
        if not (_has_platform_names(section) and _holds_several_jobs(section)):
            return entries
        files += [file for each in section.values() for file in each]
    return _entries(files)


def _contents(entry: list[File], stack: contextlib.ExitStack) -> _Entries:
    return _entries(_wrapped_zip(entry[-1], stack) if _is_file(entry) else _inside(entry))


def _wrapped_zip(file: File, stack: contextlib.ExitStack) -> list[File]:
    """Returns nothing for a file that is no zip that can be read."""
    if not file.parts[0].lower().endswith(".zip"):
        return []
    copy = stack.enter_context(scratch_folder()) / "class.zip"
    with contextlib.suppress(NeedsPassword, *ARCHIVE_ERRORS):
        if file.size < shutil.disk_usage(copy.parent).free // 4 and (source := file.open and file.open()):
            with source, copy.open("wb") as target:
                shutil.copyfileobj(source, target)
            archive = stack.enter_context(zipfile.ZipFile(copy))
            # It may be a student's, and with any other method Python unpacks a whole block, however large that is.
            if {entry.compress_type for entry in archive.infolist()} <= {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
                return _zip_files(archive, file.parts[0])
    return []


def _has_platform_names(entries: _Entries) -> bool:
    return bool(read_names(entries)) or any(map(student_number, entries))


def _holds_several_jobs(entries: _Entries) -> bool:
    return sum(map(_could_be_work, entries.values())) > 1


def _could_be_work(entry: list[File]) -> bool:
    """True for an archive, a folder with code, or a file that is a whole job by itself."""
    names = [file.parts[-1] for file in entry]
    if any(map(ARCHIVE_SUFFIX.search, names)) or names[-1].endswith(".jar"):
        return True
    if not any(name.endswith(CODE_SUFFIXES) for name in names):
        return False
    if not _is_file(entry):
        return True
    with contextlib.suppress(*ARCHIVE_ERRORS):
        if source := entry[-1].open and entry[-1].open():
            with source:
                return bool(_STARTS_A_JOB.search(source.read(1 << 18)))
    return False


def _submissions(entries: _Entries) -> list[Submission]:
    names = read_names(entries)
    by_id: dict[str, list[tuple[EntryName, list[File]]]] = defaultdict(list)
    by_stem: dict[str, dict[str, list[File]]] = defaultdict(dict)
    for name, entry in entries.items():
        if name in names:
            by_id[names[name].id].append((names[name], entry))
        else:
            by_stem[_stem(name) if _is_file(entry) else name][name] = entry
    found = [*map(_from_platform, by_id.values())]
    for stem, group in by_stem.items():
        # A report beside a script belongs to it. Two pieces of work under one name may be two students'.
        if sum(map(_could_be_work, group.values())) > 1:
            found += [_plain(name, [entry]) for name, entry in group.items()]
        else:
            found.append(_plain(stem, group.values()))
    return sorted(_with_distinct_names(found), key=lambda each: (each.student.casefold(), each.student))


def _stem(name: str) -> str:
    return (ARCHIVE_SUFFIX.sub("", name) if ARCHIVE_SUFFIX.search(name) else os.path.splitext(name)[0]) or name


def _plain(student: str, entries: Iterable[list[File]]) -> Submission:
    files = tuple(file for entry in entries for file in _inside(entry))
    number = student_number(student)
    return Submission(student=student, files=files, id=number, platform="学习通" if number else None)


def _from_platform(entries: list[tuple[EntryName, list[File]]]) -> Submission:
    files = []
    for name, entry in sorted(entries, key=lambda each: each[0].upload):
        files += [file.at(name.file, *file.parts[1:]) for file in entry] if name.file else _inside(entry)
    first, late = entries[0][0], any(name.late for name, _ in entries)
    return Submission(student=first.student, files=tuple(files), platform=first.platform, id=first.id, late=late)


def _with_distinct_names(submissions: list[Submission]) -> Iterator[Submission]:
    times, taken = Counter(each.student for each in submissions), set()
    for each in submissions:
        name = f"{each.student} ({each.id})".strip() if each.id and times[each.student] > 1 else each.student or each.id
        while name in taken:
            name += " (again)"
        taken.add(name)
        yield replace(each, student=name)
