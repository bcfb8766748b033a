"""Finds syntax errors in a job's Python before anything is submitted."""

import ast
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from mrlab.model.failure import Failure, JobFailed
from mrlab.model.job import Shipment, Step, StreamingStep
from mrlab.model.paths import shown
from mrlab.model.streaming_args import split_command


def check_steps(steps: Sequence[Step], originals: Mapping[str, Path]) -> None:
    """Checks the scripts that are sure to be started with Python 3."""
    for step in steps:
        if isinstance(step, StreamingStep) and step.properties.get("stream.non.zero.exit.is.failure") != "false":
            texts = (step.mapper, step.combiner, step.reducer) if step.reducers else (step.mapper,)
            commands = [split_command(text) for text in texts if text]
            scripts = [words[1] for words in commands if len(words) > 1 and re.fullmatch(r"(.*/)?python3?", words[0])]
            check_scripts(scripts, step.files, originals)


def check_scripts(scripts: Sequence[str], files: Sequence[Shipment], originals: Mapping[str, Path]) -> None:
    """Checks the scripts and the shipped modules that they import."""
    shipped = {shipment.name: shipment.path for shipment in files}
    waiting, seen = [script.removeprefix("./") for script in scripts], set()
    while waiting:
        name = waiting.pop(0)
        top, _, rest = name.partition("/")
        if name in seen or top not in shipped or not (shipped[top] / rest).is_file():
            continue
        seen.add(name)
        tree = _parse(shipped[top] / rest, originals.get(name, shipped[top] / rest))
        for module in _imported(tree):
            if module.partition(".")[0] == "mrjob" and "mrjob.py" in shipped:
                raise JobFailed(_hidden_mrjob(originals.get("mrjob.py", shipped["mrjob.py"])))
            waiting += [module.replace(".", "/") + ending for ending in (".py", "/__init__.py")]


def syntax_advice(message: str) -> str:
    if "Missing parentheses" in message:
        return "This is Python 2. The lab runs Python 3, where print is a function: write print(…)."
    if "codec can't decode" in message or "Non-UTF-8" in message or "null bytes" in message:
        return "Save the script as UTF-8."
    if "invalid character" in message or "non-printable" in message:
        return "Retype that character. Code copied from a web page or typed with a Chinese keyboard has look-alikes."
    if "indent" in message or "tabs" in message:
        return "Indent with spaces alone, four to a level."
    return "Correct that line, or the one before it."


def _parse(path: Path, original: Path) -> ast.Module:
    source = path.read_bytes()
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(source, shown(original), "exec", dont_inherit=True)  # finds more than the parser alone
            return ast.parse(source)
    except (SyntaxError, ValueError) as error:
        import traceback

        message, line = getattr(error, "msg", str(error)), getattr(error, "lineno", None)
        raise JobFailed(
            Failure(
                cause=f"{original.name} has a syntax error, so nothing was submitted: {message}",
                advice=syntax_advice(message),
                location=shown(original) + (f", line {line}" if line else ""),
                error_output="".join(traceback.format_exception_only(error)).rstrip(),
            )
        ) from None


def _imported(tree: ast.Module) -> Iterator[str]:
    """Only at the top level: an import under a condition may never run."""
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
        location=shown(path),
    )
