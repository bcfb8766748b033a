"""Defines the keys of assignment.toml, and reads an assignment's folder."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, get_args

import msgspec

from mrlab.course.folders import files_in
from mrlab.course.observation import Language, WorkSetup
from mrlab.loading.toml_file import read_table, refuse_unknown_keys
from mrlab.model.errors import UsageError
from mrlab.paths import LAB_HOME, display_path, mrlab_command
from mrlab.text import did_you_mean, listed

ASSIGNMENT_FILE = "assignment.toml"
GENERATOR_FILE = "generate.py"
# A copy for students has this file, in place of the generator and the solutions.
EXAMPLES_FILE = "examples.json"
EXERCISES = LAB_HOME / "exercises"
LANGUAGES: tuple[Language, ...] = get_args(Language)

Kind = Literal["values", "order", "splits", "reducers", "value-order", "combiner", "shuffle", "steps", "memory"]
Positive = Annotated[float, msgspec.Meta(gt=0, le=1e9)]


class Criterion(msgspec.Struct, frozen=True, kw_only=True):
    kind: Kind
    marks: Annotated[float, msgspec.Meta(ge=0, le=1e6)]
    # `order` looks only at these fields of a row, which are counted from 1, so rows that tie may come in any order.
    by: list[Annotated[int, msgspec.Meta(ge=1)]] = []
    # With "part", each part file must be in order. With "result", they must also be when joined.
    within: Literal["result", "part"] = "result"
    # This is the limit: a multiple of the solution's records for `shuffle`, jobs for `steps`, and kB for `memory`.
    most: Positive | None = None
    # This replaces the general advice to a learner who fails the criterion.
    advice: str = ""


class Settings(msgspec.Struct, frozen=True, kw_only=True):
    title: str
    # The generator is asked for about this many lines.
    size: Annotated[int, msgspec.Meta(ge=1, le=100_000)] = 300
    # If true, input is still valid when any of its lines are left out, so an example can be cut down further.
    any_lines: bool = False
    # Numbers with a decimal point must agree to this many places. By default they follow the solution, up to 4.
    decimals: Annotated[int, msgspec.Meta(ge=0, le=12)] | None = None
    seconds: Annotated[float, msgspec.Meta(ge=1, le=600)] = 10
    # Work may be written in these. By default they are the languages that have a starter.
    languages: list[Language] = []
    # Every task of every piece of work gets these files of the assignment's folder.
    files: list[str] = []
    hints: list[str] = []
    criterion: list[Criterion]


# These are the keys that only some kinds of criterion take.
_KINDS_WITH_KEY = {"by": ["order"], "within": ["order"], "most": ["shuffle", "steps", "memory"]}


@dataclass(frozen=True)
class Assignment:
    name: str
    folder: Path
    settings: Settings

    @property
    def criteria(self) -> list[Criterion]:
        return self.settings.criterion

    @property
    def is_bundled(self) -> bool:
        return self.folder.parent == EXERCISES

    @property
    def is_handout(self) -> bool:
        return (self.folder / EXAMPLES_FILE).is_file() and not (self.folder / GENERATOR_FILE).exists()

    @property
    def starters(self) -> dict[Language, Path]:
        return self._by_language("starter")

    @property
    def solutions(self) -> dict[Language, Path]:
        """The first of them gives the expected result."""
        return self._by_language("solution")

    @property
    def languages(self) -> list[Language]:
        return self.settings.languages or list(self.starters)

    @property
    def statements(self) -> list[Path]:
        return sorted(self.folder.glob("README*.md"))

    @property
    def work_setup(self) -> WorkSetup:
        files = {Path(name).name: (self.folder / name).read_bytes() for name in self.settings.files}
        return WorkSetup(seconds=self.settings.seconds, files=files)

    @property
    def digest(self) -> str:
        """It changes whenever one of the files that decide the marks does."""
        named = [self.folder / name for name in (ASSIGNMENT_FILE, EXAMPLES_FILE, *self.settings.files)]
        files = {*named, *self.folder.glob("*.py"), *files_in(self.folder / "solution")}
        digest = hashlib.sha256()
        for file in sorted(filter(Path.is_file, files)):
            digest.update(repr((file.relative_to(self.folder).as_posix(), file.read_bytes())).encode())
        return digest.hexdigest()

    def criterion(self, kind: Kind) -> Criterion | None:
        return next((each for each in self.criteria if each.kind == kind), None)

    def _by_language(self, name: str) -> dict[Language, Path]:
        return {language: folder for language in LANGUAGES if (folder := self.folder / name / language).is_dir()}


def bundled_exercises() -> dict[str, Path]:
    """Returns their folders by name, in the order of the course. A folder's name starts with its place in that."""
    return {folder.name.partition("-")[2]: folder for folder in sorted(EXERCISES.glob("[0-9]*-*"))}


def find_assignment(name: str) -> Assignment:
    """Takes the path of an assignment's folder, or the name of a bundled exercise."""
    path, exercises = Path(name), bundled_exercises()
    if path.name == ASSIGNMENT_FILE:
        path = path.parent
    if (path / ASSIGNMENT_FILE).is_file():
        names = {folder: name for name, folder in exercises.items()}
        return read_assignment(path.resolve(), names.get(path.resolve(), path.resolve().name))
    if name in exercises:
        return read_assignment(exercises[name], name)
    if path.is_dir():
        advice = f"`{mrlab_command('new', 'NAME', '--kind', 'assignment')}` starts one."
        raise UsageError(f"{display_path(path)} has no {ASSIGNMENT_FILE}, so it is no assignment.", advice)
    advice = did_you_mean(name, exercises) or f"`{mrlab_command('learn')}` lists the exercises."
    raise UsageError(f"There is no exercise or folder named {name}.", advice)


def read_assignment(folder: Path, name: str) -> Assignment:
    """Raises `UsageError` for any mistake that can be seen without running something."""
    assignment = Assignment(name, folder, _read_settings(folder / ASSIGNMENT_FILE))
    if problem := _problem_with_criteria(assignment.criteria) or _problem_with_files(assignment):
        raise UsageError(f"{display_path(folder / ASSIGNMENT_FILE)}: {problem}.")
    return assignment


def _read_settings(path: Path) -> Settings:
    table, place = read_table(path, 'kind = "values"'), display_path(path)
    keys, criterion_keys = Settings.__struct_fields__, Criterion.__struct_fields__
    refuse_unknown_keys(place, table, keys, criterion_keys, "It belongs under [[criterion]].")
    entries = table.get("criterion")
    if not entries or not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise UsageError(f"{place} has no [[criterion]].", "Write it, with two brackets, above each criterion.")
    for number, entry in enumerate(entries, 1):
        where, kinds = f"{place}, criterion {number}", get_args(Kind)
        refuse_unknown_keys(where, entry, criterion_keys, keys, "It belongs above the first [[criterion]].")
        if (kind := entry.get("kind", "")) not in kinds:
            advice = did_you_mean(str(kind), kinds) or f"The kinds are {listed(kinds)}."
            raise UsageError(f"{where}: {kind!r} is no `kind` of criterion.", advice)
        for key in (key for key in entry if kind not in _KINDS_WITH_KEY.get(key, kinds)):
            raise UsageError(f"{where}: `{key}` is only for {listed(_KINDS_WITH_KEY[key])}, and this is {kind}.")
        try:
            msgspec.convert(entry, Criterion)
        except msgspec.ValidationError as error:
            raise UsageError(f"{where}: {error}.") from None
    try:
        return msgspec.convert(table, Settings)
    except msgspec.ValidationError as error:
        raise UsageError(f"{place}: {error}.") from None


def _problem_with_criteria(criteria: list[Criterion]) -> str | None:
    kinds = [each.kind for each in criteria]
    if kinds[0] != "values":
        return 'the first criterion must have kind = "values", since all others depend on it'
    if repeated := [kind for kind in kinds if kinds.count(kind) > 1]:
        return f"the criterion {repeated[0]} stands twice"
    if not any(each.marks for each in criteria):
        return "no criterion has any marks"
    if any(each.kind == "steps" and not (each.most and each.most.is_integer()) for each in criteria):
        return "the criterion steps needs a whole number of jobs, as in most = 1"
    return None


def _problem_with_files(assignment: Assignment) -> str | None:
    folder = assignment.folder
    for name in ("README.md", *assignment.settings.files, *([] if assignment.is_handout else [GENERATOR_FILE])):
        if not (folder / name).is_file():
            return f"the assignment needs the file {name}, which is not in its folder"
    for name in assignment.settings.files:
        parts = (folder / name).resolve().relative_to(folder).parts if _is_inside(folder, name) else ()
        if not parts or parts[0] in ("solution", GENERATOR_FILE):
            return f"`files` names {name}, and may name only the folder's own files that students can have"
    for part in ("starter", "solution"):
        for path in (path for path in (folder / part).glob("[!._]*") if path.name not in LANGUAGES):
            return f"{part}/{path.name} is out of place: {part}/ holds the folders {listed(LANGUAGES)}"
    if not assignment.starters:
        return "the assignment needs a starter, in a folder such as starter/streaming"
    for language in assignment.starters:
        if language not in assignment.solutions and not assignment.is_handout:
            return f"starter/{language} has no solution/{language}"
        if language not in assignment.languages:
            return f"`languages` leaves out {language}, which has a starter"
    return None


def _is_inside(folder: Path, name: str) -> bool:
    return (folder / name).resolve().is_relative_to(folder)
