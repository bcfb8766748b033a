"""Lists what the server needs, for the sandbox's image and for Gradescope's."""

import re
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path

import mrlab
from mrlab.course.assignment import Assignment
from mrlab.loading.packages import REQUIREMENTS
from mrlab.loading.scripts import read_text
from mrlab.model.errors import UsageError
from mrlab.paths import display_path

_PACKAGE = Path(mrlab.__file__).parent
# A wheel's bundle has the exercises, and so their solutions.
_LEFT_OUT = ("bundle", "cli", "testing")
_LIBRARIES = ("filelock", "msgspec", "platformdirs", "psutil", "urllib3")


def modules() -> dict[str, bytes]:
    """Returns the files of mrlab's package, under names that begin with mrlab/."""
    paths = (path.relative_to(_PACKAGE) for path in sorted(_PACKAGE.rglob("[!.]*.py")))
    return {
        f"mrlab/{path.as_posix()}": (_PACKAGE / path).read_bytes() for path in paths if path.parts[0] not in _LEFT_OUT
    }


def libraries() -> list[str]:
    """Asks for the versions that this mrlab runs with. Where they need a later Python, pip takes earlier ones."""
    return [f"{name}<={version(name)}" for name in _LIBRARIES]


def packages_of(assignment: Assignment) -> list[str]:
    """Returns the requirements of the starters and solutions. Students may count on these."""
    found: set[str] = set()
    for folder in (*assignment.starters.values(), *assignment.solutions.values()):
        if (file := folder / REQUIREMENTS).is_file():
            text = re.sub(r"\\\r?\n", " ", re.sub(r"(?m)(^|\s)#.*", "", read_text(file)))
            for line in filter(None, (line.partition(" --hash")[0].strip() for line in text.splitlines())):
                if line.endswith(".whl") and (folder / line).is_file():
                    continue  # It is handed in with the work.
                if not re.match(r"\w[\w.-]*\s*($|[\[<>=!~;(]|@\s*https?:)", line):
                    raise UsageError(
                        f"{display_path(file)} has the line {line!r}, which the grader cannot install.",
                        "Name a package of the index on each line, as in numpy==2.1.0, or a wheel in that folder.",
                    )
                found.add(line)
    return sorted(found)


def as_lines(requirements: Iterable[str]) -> bytes:
    return "".join(f"{line}\n" for line in requirements).encode()
