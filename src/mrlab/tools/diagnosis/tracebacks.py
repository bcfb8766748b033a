"""Reads a Python traceback out of a task's standard error."""

import re
from dataclasses import dataclass

from mrlab.model.paths import shown
from mrlab.tools.diagnosis.scene import Scene

_START = "Traceback (most recent call last):"
_FRAME = re.compile(r'^  File "(.*)", line (\d+)', re.MULTILINE)
_LAST_LINE = re.compile(r"^  File \".*\n(?:[ \t].*\n)*(?P<kind>[A-Za-z_][\w.]*)(?:: (?P<message>.*))?$", re.MULTILINE)


@dataclass(frozen=True)
class Traceback:
    kind: str
    message: str
    # The innermost frame that is the user's, as "mapper.py, line 7".
    location: str
    # With the user's paths in place of the task's.
    text: str

    @property
    def error(self) -> str:
        return f"{self.kind}: {self.message}" if self.message else self.kind


def find_traceback(stderr: str, scene: Scene) -> Traceback | None:
    """The last one, which is what ended the script."""
    stderr = stderr.replace("\r\n", "\n")
    ends = list(_LAST_LINE.finditer(stderr))
    if not ends:
        return None
    end = ends[-1]
    before = ends[-2].end() if len(ends) > 1 else 0
    start = stderr.rfind(_START, before, end.end())  # a syntax error has no such line
    text = stderr[start if start >= 0 else end.start() : end.end()]
    places = [place for path, line in _FRAME.findall(text) if (place := scene.place(path, line))]

    def with_own_path(frame: re.Match[str]) -> str:
        file = scene.own_file(frame[1])
        return f'  File "{shown(file)}", line {frame[2]}' if file else frame[0]

    return Traceback(end["kind"], end["message"] or "", places[-1] if places else "", _FRAME.sub(with_own_path, text))
