"""Finds the one job among a student's files, by the rules of `mrlab run`. It reads the code, and never runs it."""

import hashlib
import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path

import msgspec

from mrlab.course.marks import Fault
from mrlab.course.submissions.files import ARCHIVE_SUFFIX, CODE_SUFFIXES, CannotUnpack, Copier, archive_files, free_path
from mrlab.loading.archives import members
from mrlab.loading.formats import START, is_zip
from mrlab.loading.java.source_file import SourceFile
from mrlab.loading.java.source_tree import java_files, source_root
from mrlab.loading.jobfile import JOB_FILE
from mrlab.loading.layouts import find_layout
from mrlab.loading.request import Request
from mrlab.loading.script_roles import FolderScripts
from mrlab.model.errors import UsageError
from mrlab.paths import display_path
from mrlab.scratch import remove_folder
from mrlab.text import listed
from mrlab.watcher import Watcher

MOST_NESTING = 5
_MOST_NAMES_SHOWN = 12
_OTHER_ARCHIVES = {b"Rar!": "a RAR archive", b"7z\xbc\xaf": "a 7-Zip archive"}
_DOCUMENT = re.compile(r"\.(docx?|pdf|wps|odt|rtf|pages|pptx?|png|jpe?g)$", re.IGNORECASE)
_WHAT_A_JOB_IS = "a mapper and a reducer, named like mapper.py and reducer.py, an mrjob script, or a Java program"


class Found(msgspec.Struct, frozen=True, kw_only=True):
    """Has either a job or a fault."""

    # This is the job's folder, from the submission's.
    job: str | None = None
    fault: Fault | None = None
    # These say how the job was read, and what was left out.
    notes: list[str] = []


def find_job_in(folder: Path, starters: Collection[str] = ()) -> Found:
    """Unpacks archives where they lie, so `folder` must be a copy. `starters` has the starters' fingerprints."""
    folder = folder.resolve()
    _name_for_its_class(folder)
    search = _Search(folder)
    jobs = _distinct(search.jobs(), starters)
    notes = [*search.problems, *search.copier.notes]
    if not jobs:
        return Found(fault=_no_job(folder, search.problems), notes=search.copier.notes)
    if len(jobs) > 1:
        detail = f"There is a job in each of {_some([_shown(job, folder) for job in jobs])}."
        return Found(fault=_unclear(detail, "Hand in only the job that is to be marked."), notes=notes)
    reading = _Notes()
    try:
        find_layout(Request(job=jobs[0]), reading)
    except UsageError as error:
        detail = _without_scratch(error.message, folder)
        if (jobs[0] / JOB_FILE).is_file():
            advice = _without_scratch(error.advice, folder)
            return Found(fault=Fault(title=f"The {JOB_FILE} has a mistake", detail=detail, advice=advice), notes=notes)
        advice = f"Hand in only the job that is to be marked, or add a {JOB_FILE} that lists its steps."
        return Found(fault=_unclear(detail, advice), notes=notes)
    notes = [*(_without_scratch(note, folder) for note in reading.notes), *notes]
    return Found(job=jobs[0].relative_to(folder).as_posix(), notes=notes)


def fingerprint(job: Path) -> str:
    """Returns a text that is the same for two folders with the same code."""
    digest = hashlib.sha256()
    for path in sorted(job.rglob("*")):
        if (path.suffix in CODE_SUFFIXES or path.name == JOB_FILE) and path.is_file():
            content = hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n"))
            digest.update(os.fsencode(path.relative_to(job).as_posix()) + content.digest())
    return digest.hexdigest()


def cannot_unpack(detail: str) -> Fault:
    advice = "Hand in a plain zip with no password, which holds only the job's own files."
    return Fault(title="The submission cannot be unpacked", detail=detail, advice=advice)


class _Notes(Watcher):
    def __init__(self) -> None:
        self.notes: list[str] = []

    def note(self, text: str) -> None:
        self.notes.append(text)


class _Search:
    def __init__(self, root: Path) -> None:
        self._root = root
        self.copier = Copier()
        # Each of these sentences names an archive that stayed shut.
        self.problems: list[str] = []
        self._java_roots: list[Path] = []
        self._with_jars: list[Path] = []

    def jobs(self) -> list[Path]:
        jobs = list(self._walk(self._root, nesting=0))
        roots = _distinct(self._java_roots, ())
        # Java files that lie in no project may be spread over folders, and `run` builds those together.
        if roots and not jobs:
            return [Path(os.path.commonpath(roots))]
        drivers = [root for root in roots if any(SourceFile(path).declared.with_main for path in java_files(root))]
        # A jar beside sources is built from them. One that lies below another is its library.
        jars = [each for each in self._with_jars if not set(each.parents) & set(self._with_jars)]
        return [*jobs, *drivers] or jars

    def _walk(self, folder: Path, nesting: int) -> Iterator[Path]:
        """Yields the folders that hold a job. As with `run`, what lies below a job is a part of it."""
        scripts = FolderScripts(folder)
        is_project = any(java_files(folder / "src")) and not (folder / "src" / JOB_FILE).is_file()
        if (folder / JOB_FILE).is_file() or scripts.mrjobs or scripts.candidates("mapper") or is_project:
            yield folder
            return
        paths = sorted(folder.iterdir())
        files = [path for path in paths if path.is_file()]
        if source := next((path for path in files if path.suffix == ".java"), None):
            root = source_root(SourceFile(source))
            self._java_roots.append(root if root.is_relative_to(self._root) else self._root)
        if any(path.suffix == ".jar" for path in files):
            self._with_jars.append(folder)
        for path in paths:
            if path.is_dir():
                yield from self._walk(path, nesting)
            elif ARCHIVE_SUFFIX.search(path.name) and (unpacked := self._unpack(path, nesting)):
                yield from self._walk(unpacked, nesting + 1)

    def _unpack(self, archive: Path, nesting: int) -> Path | None:
        """Replaces the archive with a folder of the same name, so that a message can give a path through it."""
        with archive.open("rb") as file:
            start = file.read(START)
        unpacked = free_path(archive)
        try:
            if kind := _OTHER_ARCHIVES.get(start[:4]):
                raise CannotUnpack(f"is {kind}, and mrlab opens only zip and tar")
            if nesting == MOST_NESTING:
                raise CannotUnpack(f"lies within {MOST_NESTING} other archives")
            zipped = is_zip(start) or archive.suffix.lower() == ".zip"
            self.copier.copy(archive_files(members(archive, zipped)), unpacked)
        except CannotUnpack as reason:
            self.problems.append(f"{_shown(archive, self._root)} {reason}.")
            remove_folder(unpacked)
            return None
        archive.unlink()
        return unpacked.rename(archive)


def _name_for_its_class(folder: Path) -> None:
    """A file that is a whole submission has the student's name, and Java wants that of its public class."""
    paths = list(folder.iterdir())
    if len(paths) == 1 and paths[0].suffix == ".java" and paths[0].is_file():
        source = SourceFile(paths[0])
        public = re.findall(r"\bpublic\s+(?:final\s+)?class\s+(\w{1,50})\b", source.uncommented)
        if name := next((name for name in public if name in source.declared.types), None):
            paths[0].rename(folder / f"{name}.java")


def _distinct(jobs: list[Path], starters: Collection[str]) -> list[Path]:
    """Leaves out copies of one job, and starters that the student has not touched, as a handout has them."""
    if len(jobs) < 2:
        return jobs
    by_code: dict[str, Path] = {}
    for job in dict.fromkeys(jobs):
        by_code.setdefault(fingerprint(job), job)
    return [job for code, job in by_code.items() if code not in starters] or [*by_code.values()][:1]


def _no_job(folder: Path, problems: list[str]) -> Fault:
    if problems:
        return cannot_unpack("\n".join(problems[:_MOST_NAMES_SHOWN]))
    names = [_shown(path, folder) for path in sorted(folder.rglob("*")) if path.is_file()]
    advice = f"Hand in {_WHAT_A_JOB_IS}."
    if names and all(map(_DOCUMENT.search, names)):
        advice += " Code in a document or a picture cannot be run."
    detail = f"It has only {_some(names)}." if names else "It has no file that mrlab could use."
    return Fault(title="The submission holds no job", detail=detail, advice=advice)


def _unclear(detail: str, advice: str) -> Fault:
    return Fault(title="It is not clear which files make the job", detail=detail, advice=advice)


def _some(names: list[str]) -> str:
    hidden = len(names) - _MOST_NAMES_SHOWN
    return listed([*names[:_MOST_NAMES_SHOWN], f"{hidden:,} more"] if hidden > 0 else names)


def _shown(path: Path, root: Path) -> str:
    return "the submission" if path == root else path.relative_to(root).as_posix()


def _without_scratch(text: str, root: Path) -> str:
    """Turns the paths in a message into the student's own."""
    paths = "|".join(re.escape(path) for path in (str(root), display_path(root)) if path != ".")
    return re.sub(rf"(?:{paths})([/\\])?", lambda found: "" if found[1] else "the submission", text)
