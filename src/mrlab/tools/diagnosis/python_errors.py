"""What a Python exception in a task means, and what to do about it."""

import re
import sys
from pathlib import Path

from mrlab.model.failure import Record
from mrlab.tools.diagnosis.scene import Scene
from mrlab.tools.diagnosis.tracebacks import Traceback
from mrlab.tools.syntax import syntax_advice

# No input is to blame for these.
FAULTS_OF_CODE = frozenset(
    {"ModuleNotFoundError", "ImportError", "SyntaxError", "IndentationError", "TabError", "NameError"}
)
_PYTHON_2_NAMES = {"xrange": "range", "unicode": "str", "raw_input": "input", "long": "int", "basestring": "str"}
_PACKAGE_OF = {
    "yaml": "PyYAML",
    "sklearn": "scikit-learn",
    "PIL": "Pillow",
    "cv2": "opencv-python-headless",
    "bs4": "beautifulsoup4",
    "dateutil": "python-dateutil",
}


def explain_exception(error: Traceback, who: str, record: Record | None, scene: Scene) -> tuple[str, str]:
    """The cause and the advice."""
    raised = f"The {who} raised {error.error}"
    if hidden := _hidden_module(error, scene):
        return (
            f"The job's own {hidden}.py hides Python's module {hidden}, and the {who} raised {error.error}",
            f"Rename {hidden}.py.",
        )
    if missing := re.match(r"No module named '([^'.]+)", error.message):
        return f"The {who} imports {missing[1]}, which the task does not have.", _how_to_get(missing[1], scene)
    if error.kind == "FileNotFoundError" and (file := re.search(r": '(.*)'$", error.message)):
        advice = scene.how_to_ship(Path(file[1]).name if re.match(r"/|\w:|\.\.", file[1]) else file[1])
        return f"The {who} opens {file[1]}, which the task does not have.", f"{advice} Open it by that name alone."
    if error.kind in ("SyntaxError", "IndentationError", "TabError"):
        return raised, syntax_advice(error.message) + " Mind that the lab's tasks run Python 3.11."
    return raised, _advice(error, who, record)


def _advice(error: Traceback, who: str, record: Record | None) -> str:
    if name := re.match(r"name '(\w+)' is not defined", error.message):
        if name[1] in _PYTHON_2_NAMES:
            return f"This is Python 2. In Python 3, write {_PYTHON_2_NAMES[name[1]]}."
        return f"Define or import {name[1]} before that line, or correct its spelling."
    if error.kind == "UnicodeDecodeError":
        return (
            "The bytes are not UTF-8. `mrlab run --encoding NAME` converts input; a script can read sys.stdin.buffer."
        )
    if error.kind == "MemoryError":
        return "Keep less in memory: handle each record as it comes."
    if not record:
        return "Correct that line. The traceback above shows how the script got there."
    if not record.text.strip():
        return "The record is blank. Skip such lines: `if not line.strip(): continue`."
    if who != "mapper":
        return (
            f"Make the {who} handle this record, or keep the mapper from writing it. Hadoop hands it "
            "key<TAB>value, and adds the tab where the mapper wrote none."
        )
    if record.place.endswith(", line 1"):
        return "If that line is a header, skip it by its content, or drop it with `mrlab run --skip-lines 1`."
    if error.kind == "IndexError" or "values to unpack" in error.message:
        return "The record has other fields than that line expects. Check the separator, or test their number first."
    return "Make that line handle such a record, or correct the input."


def _how_to_get(module: str, scene: Scene) -> str:
    file = f"{module}.py"
    if any(name == file or name.startswith(f"{module}/") for name in scene.originals):
        return (
            f"{module} was shipped, but Hadoop links each file from a folder of its own, where Python does not find "
            "its neighbours. Add -cmdenv PYTHONPATH=. to the command."
        )
    folders = [Path(), *(path.parent for path in scene.originals.values())]
    if any((folder / file).is_file() for folder in folders):
        return scene.how_to_ship(file) + ("" if scene.job_folder else " Also add -cmdenv PYTHONPATH=.")
    package = _PACKAGE_OF.get(module, module)
    if scene.job_folder:
        return (
            f"If it is a package, add the line `{package}` to requirements.txt in the job's folder. "
            f"If it is your own, put {file} in that folder."
        )
    return (
        f"If it is your own, add {file} to -files, with -cmdenv PYTHONPATH=. "
        f"If it is a package, make this a job folder with `{package}` in its requirements.txt, for `mrlab run`."
    )


def _hidden_module(error: Traceback, scene: Scene) -> str | None:
    if error.kind not in ("ImportError", "ModuleNotFoundError", "AttributeError"):
        return None
    named = set(re.findall(r"'(\w+)[.']", error.message)) & {*sys.stdlib_module_names, "mrjob"}
    return next((module for module in sorted(named) if f"{module}.py" in scene.originals), None)
