"""Tells from the names and the text of a folder's scripts which are mappers, reducers and mrjob jobs."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from mrlab.loading.formats import is_litter
from mrlab.loading.scripts import INTERPRETERS, imported_names, read_text

# Each role has a word that counts anywhere in a name, words that count by themselves, and a letter.
_WORDS = {
    "mapper": ("mapp?er", "map", "m"),
    "combiner": ("combiner", "combine|comb", "c"),
    "reducer": ("reducer", "reduce|red", "r"),
}
# A number counts steps if it follows the role or one of these words. In q1_mapper.py it counts exercises.
_STEP_NUMBER = re.compile(r"(?:\*|step|stage|phase|pass|round)_(\d+)|^(\d+)_\*")
_READS_INPUT = re.compile(r"stdin|fileinput|input\(|open\(0")
_MRJOB_CLASS = re.compile(r"^[ \t]*class +\w+\(.*MRJob", re.MULTILINE)
_STARTS_JOB = re.compile(r"(?<!runner)\.(run|execute)\(\s*\)")


@dataclass(frozen=True)
class Script:
    name: str
    role: str
    # This is the name with * for its role, such as wc_*_2. The scripts of one step share it.
    pattern: str
    # False for a name such as heatmap.py, which counts only beside its partner.
    is_clear: bool

    @property
    def step_number(self) -> int | None:
        number = _STEP_NUMBER.search(self.pattern)
        return int(number[1] or number[2]) if number else None

    @property
    def series(self) -> str:
        """This is what the scripts of a numbered pipeline have in common."""
        return _STEP_NUMBER.sub(lambda number: re.sub(r"\d+", "", number[0]), self.pattern, count=1)


class FolderScripts:
    """The scripts at the top of a folder."""

    def __init__(self, folder: Path) -> None:
        self.texts = {
            path.name: read_text(path)
            for path in sorted(folder.iterdir())
            if path.suffix in INTERPRETERS
            and path.is_file()
            and not path.name.startswith(".")
            and not is_litter(path.name)
        }
        self._imports = {name: imported_names(text) for name, text in self.texts.items() if name.endswith(".py")}
        names = [name for name in self.texts if not re.search(r"^tests?[_-]|[_-]tests?\.", name, re.IGNORECASE)]
        # A base class in a file of its own starts no job. It is taken only so that the user learns what it lacks.
        self.mrjobs = [name for name in names if self.uses_mrjob(name) and self._starts_job(name)] or [
            name for name in names if _MRJOB_CLASS.search(self.texts[name])
        ]
        named = [script for name in names if self._may_be_task(name) and (script := _by_name(name))]
        partners = {(script.role, script.pattern) for script in named}
        # These scripts have a role in their names.
        self.named = [
            script
            for script in named
            if script.is_clear or {("mapper", script.pattern), ("reducer", script.pattern)} <= partners
        ]

    def candidates(self, role: str) -> list[Script]:
        """Returns the scripts for a role, without helpers such as mapper_utils.py where there is a choice."""
        scripts = [script for script in self.named if script.role == role]
        return [script for script in scripts if not self._is_helper(script.name)] or scripts

    def uses_mrjob(self, name: str) -> bool:
        modules = self._imports.get(name, set())
        return "mrjob" in modules or any("mrjob" in self._imports.get(f"{module}.py", ()) for module in modules)

    def _starts_job(self, name: str) -> bool:
        text = self.texts[name]
        return bool(_STARTS_JOB.search(text)) and ("make_runner" not in text or bool(_MRJOB_CLASS.search(text)))

    def _may_be_task(self, name: str) -> bool:
        """False for an mrjob script, and for a shell script that runs the others, such as run_mapper.sh."""
        if name.endswith(".py"):
            return name not in self.mrjobs
        return not re.search(r"^[^#\n]*(hadoop|mapred|\.py\b)", self.texts[name], re.MULTILINE | re.IGNORECASE)

    def _is_helper(self, name: str) -> bool:
        """True for a Python file that reads no input, and that cannot have left the reading to a neighbour."""
        if name not in self._imports or _READS_INPUT.search(self.texts[name]):
            return False
        return not any(_READS_INPUT.search(self.texts.get(f"{module}.py", "")) for module in self._imports[name])


def _by_name(name: str) -> Script | None:
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^\W\dA-Za-z_]+", Path(name).stem)
    text = re.sub(r"map_?red(uce)?(?![a-z])", "mr", "_".join(words).lower())
    clear = {role: rf"{long}|(?<![a-z])(my)?({short})(?![a-z])" for role, (long, short, _) in _WORDS.items()}
    unclear = {
        role: rf"({short})(?![a-z])|(?<![a-z])({short}|{letter}(?![a-z]))"
        for role, (_, short, letter) in _WORDS.items()
    }
    for patterns in (clear, unclear):
        if found := _matches(patterns, text):
            role, word = next(iter(found.items()))
            around = (text[: word.start()] + ("my" if word[0].startswith("my") else ""), "*", text[word.end() :])
            pattern = "_".join(filter(None, (part.strip("_") for part in around)))
            return Script(name, role, pattern, patterns is clear) if len(found) == 1 else None
    return None


def _matches(patterns: Mapping[str, str], text: str) -> dict[str, re.Match[str]]:
    return {role: word for role, pattern in patterns.items() if (word := re.search(pattern, text))}
