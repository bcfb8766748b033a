"""Finds the faults in a job's Python that are sure to stop it, before anything is submitted."""

import ast
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from mrlab.model.failure import Failure, JobFailed
from mrlab.model.job import ShippedFile, Step, StreamingStep
from mrlab.paths import display_path
from mrlab.streaming_rules.commands import split_command


def check_steps(steps: Sequence[Step], originals: Mapping[str, Path]) -> None:
    """Checks the scripts that are sure to be started with Python 3."""
    for step in steps:
        if isinstance(step, StreamingStep) and step.properties.get("stream.non.zero.exit.is.failure") != "false":
            texts = (step.mapper, step.combiner, step.reducer) if step.reducers else (step.mapper,)
            commands = [split_command(text) for text in texts if text]
            scripts = [words[1] for words in commands if len(words) > 1 and re.fullmatch(r"(.*/)?python3?", words[0])]
            check_scripts(scripts, step.files, originals)


def check_scripts(scripts: Sequence[str], files: Sequence[ShippedFile], originals: Mapping[str, Path]) -> None:
    """Checks the scripts and the shipped modules that they import."""
    shipped = {shipped_file.name: shipped_file.path for shipped_file in files}
    waiting, seen = [script.removeprefix("./") for script in scripts], set()
    python_files = [
        originals[name]
        for name in [*waiting, *originals]
        if name in originals and (name in waiting or name.endswith(".py"))
    ]
    while waiting:
        name = waiting.pop(0)
        top, _, rest = name.partition("/")
        if name in seen or top not in shipped or not (shipped[top] / rest).is_file():
            continue
        seen.add(name)
        source, original = (shipped[top] / rest).read_bytes(), originals.get(name, shipped[top] / rest)
        tree = _parse(source, original, python_files)
        _refuse_old_options(source, original, python_files)
        for module in _imported(tree):
            if module.partition(".")[0] == "mrjob" and "mrjob.py" in shipped:
                raise JobFailed(_hidden_mrjob(originals.get("mrjob.py", shipped["mrjob.py"])))
            waiting += [module.replace(".", "/") + ending for ending in (".py", "/__init__.py")]


def _parse(source: bytes, original: Path, python_files: Sequence[Path]) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(source, display_path(original), "exec", dont_inherit=True)  # This finds more than the parser alone.
            return ast.parse(source)
    except (SyntaxError, ValueError) as error:
        import traceback

        from mrlab.diagnosis.syntax_errors import explain_syntax_error

        message, line = getattr(error, "msg", str(error)), getattr(error, "lineno", None)
        shown = "".join(traceback.format_exception_only(error)).rstrip()
        raise JobFailed(explain_syntax_error(original, line, message, shown, python_files)) from None


def _refuse_old_options(source: bytes, original: Path, python_files: Sequence[Path]) -> None:
    """mrjob no longer calls `configure_options`, and says nothing, so the options that the job reads do not exist."""
    if b"def configure_options" in source and b"def configure_args" not in source and b"mrjob" in source:
        from mrlab.diagnosis import outdated

        changes = (change for change in outdated.changes_in(original) if "configure_options" in change.old)
        if change := next(changes, None):
            raise JobFailed(outdated.report(change, python_files))


def _imported(tree: ast.Module) -> Iterator[str]:
    """Yields the modules that are imported at the top level, since an import under a condition may never run."""
    for node in tree.body:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def _hidden_mrjob(path: Path) -> Failure:
    return Failure(
        cause="The job has a file named mrjob.py, which Python imports in place of the mrjob library.",
        advice="Rename it, to job.py for example, here and in job.toml.",
        location=display_path(path),
    )
