"""Reads a Python traceback out of a task's standard error."""

import re
from dataclasses import dataclass

from mrlab.diagnosis.context import FailureContext
from mrlab.diagnosis.source import SourceLine
from mrlab.paths import display_path

_START = "Traceback (most recent call last):"
_FRAME = re.compile(r'^  File "(.*)", line (\d+)', re.MULTILINE)
_LAST_LINE = re.compile(r"^  File \".*\n(?:[ \t].*\n)*(?P<kind>[A-Za-z_][\w.]*)(?:: (?P<message>.*))?$", re.MULTILINE)
_LIBRARY_CALLS = re.compile(r'(?:^  File "(?P<path>\0.*)\n(?:    .*\n)*)+', re.MULTILINE)


@dataclass(frozen=True)
class Traceback:
    kind: str
    message: str
    # These are the user's own calls, innermost first.
    lines: list[SourceLine]
    # The text has the user's paths in place of the task's, and one line for each run of calls inside libraries.
    text: str


def find_traceback(stderr: str, context: FailureContext) -> Traceback | None:
    """Returns the last traceback, which is the one that ended the script."""
    ends = list(_LAST_LINE.finditer(stderr))
    if not ends:
        return None
    end = ends[-1]
    before = ends[-2].end() if len(ends) > 1 else 0
    start = stderr.rfind(_START, before, end.end())  # A syntax error has no such line.
    text = stderr[start if start >= 0 else end.start() : end.end()]
    lines = [line for path, number in reversed(_FRAME.findall(text)) if (line := context.own_line(path, number))]

    def with_own_path(frame: re.Match[str]) -> str:
        file = context.own_file(frame[1])
        return f'  File "{display_path(file)}", line {frame[2]}' if file else f'  File "\0{frame[1]}'

    def shortened(calls: re.Match[str]) -> str:
        name = re.sub(r".*[/\\](?:[\w-]*packages|python[\d.]+|Lib)[/\\]|\0", "", calls["path"].partition(", in ")[0])
        return f"  ... in {name}\n"

    text = _LIBRARY_CALLS.sub(shortened, _FRAME.sub(with_own_path, text)) if lines else text
    return Traceback(end["kind"].rpartition(".")[2], end["message"] or "", lines, text)
