"""A Python task could not import what it needs."""

import re
import sys
from difflib import get_close_matches
from pathlib import Path

from mrlab.diagnosis.context import FailureContext
from mrlab.diagnosis.evidence import Evidence
from mrlab.model.failure import Failure
from mrlab.paths import mrlab_command

_PACKAGE_OF = {
    "yaml": "PyYAML",
    "sklearn": "scikit-learn",
    "PIL": "Pillow",
    "cv2": "opencv-python-headless",
    "bs4": "beautifulsoup4",
    "dateutil": "python-dateutil",
}


def hidden_module(evidence: Evidence) -> Failure | None:
    if evidence.kind not in ("ImportError", "ModuleNotFoundError", "AttributeError"):
        return None
    named = set(re.findall(r"(?:module|from|named) '(\w+)[.']", evidence.message)) & {*sys.stdlib_module_names, "mrjob"}
    for module in sorted(named):
        if f"{module}.py" in evidence.context.originals:
            cause = f"The job's own {module}.py hides Python's module {module}. {evidence.raised}"
            return evidence.failure(cause, f"Rename {module}.py.")
    return None


def missing_module(evidence: Evidence) -> Failure | None:
    if missing := re.match(r"No module named '([^']+)'", evidence.message):
        cause = f"The {evidence.who} imports {missing[1]}, which the task does not have."
        if "." in missing[1]:  # Python has found the package, and not this part of it.
            return evidence.failure(cause, evidence.cannot_tell(f"which part of {missing[1].split('.')[0]} is meant"))
        return evidence.failure(cause, _how_to_get(missing[1], evidence.context))
    return None


def _how_to_get(module: str, context: FailureContext) -> str:
    file = f"{module}.py"
    if any(name == file or name.startswith(f"{module}/") for name in context.originals):
        return (
            f"{module} was shipped, but Hadoop links each file from a folder of its own, where Python does not find "
            "its neighbours. Add -cmdenv PYTHONPATH=. to the command."
        )
    folders = [Path(), *(path.parent for path in context.originals.values())]
    if any(file in (path.name for path in folder.glob("*.py")) for folder in folders):
        return context.how_to_ship(file) + ("" if context.job_folder else " Also add -cmdenv PYTHONPATH=.")
    known = [*sys.stdlib_module_names, "mrjob", *(name[:-3] for name in context.originals if name.endswith(".py"))]
    by_lower_case = {name.lower(): name for name in known if not name.startswith("_") and name != module}
    nearest = get_close_matches(module.lower(), by_lower_case, n=1, cutoff=0.85)
    spelling = "".join(f"If you meant {by_lower_case[name]}, write that. " for name in nearest)
    package = _PACKAGE_OF.get(module, module)
    if context.job_folder:
        return (
            f"{spelling}If it is a package, add the line `{package}` to requirements.txt in the job's folder. "
            f"If it is your own, put {file} in that folder."
        )
    return (
        f"{spelling}If it is your own, add {file} to -files, with -cmdenv PYTHONPATH=. "
        f"If it is a package, make this a job folder with `{package}` in its requirements.txt, "
        f"for `{mrlab_command()} run`."
    )
