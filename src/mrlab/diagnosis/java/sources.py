"""Finds lines, classes and methods in a job's Java sources. Comments are left out of every search."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from mrlab.diagnosis.java.traces import Frame
from mrlab.diagnosis.source import SourceLine, read_source
from mrlab.model.job import JavaStep

_TEXT_OR_COMMENT = re.compile(r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|//.*|/\*[\s\S]*?\*/""")


@dataclass(frozen=True)
class Code:
    """A stretch of a source file. `whole` is the file's text, with spaces in place of its comments."""

    file: Path
    whole: str
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.whole[self.start : self.end]

    @property
    def line(self) -> SourceLine:
        return SourceLine(self.file, self.whole.count("\n", 0, self.start) + 1)

    def holds(self, line: SourceLine) -> bool:
        return line.file == self.file and 0 <= line.number - self.line.number <= self.text.count("\n")

    def matches(self, pattern: str) -> Iterator[tuple["Code", re.Match[str]]]:
        for found in re.compile(pattern).finditer(self.whole, self.start, self.end):
            yield Code(self.file, self.whole, found.start(), found.end()), found

    def blocks(self, pattern: str) -> Iterator["Code"]:
        """Yields each match with the block in braces, or else the one statement, that follows it."""
        for head, _ in self.matches(pattern):
            yield Code(self.file, self.whole, head.start, _end_of_block(self.whole, head.end))

    def method(self, name: str) -> "Code | None":
        return next(self.blocks(rf"\b(?:void|int) +(?:{name})\s*\([^()]*\)(?=[^;{{]*\{{)"), None)

    @property
    def parameters(self) -> list[tuple[str, str]]:
        """Returns the type and the name of each parameter of a method."""
        listed = re.sub(r"\bfinal\s+|@\w+\s+", "", self.text.partition("(")[2].partition(")")[0])
        pairs = (each.rpartition(" ") for each in split_at_commas(listed))
        return [(kind.strip(), name) for kind, _, name in pairs]


class JavaSources:
    """Is empty for a jar."""

    def __init__(self, step: JavaStep) -> None:
        self._step = step

    @cached_property
    def codes(self) -> list[Code]:
        texts = {
            each.original: _TEXT_OR_COMMENT.sub(_blank_comment, read_source(each.path)) for each in self._step.sources
        }
        return [Code(file, text, 0, len(text)) for file, text in texts.items()]

    def of_file(self, file: Path) -> Code | None:
        return next((code for code in self.codes if code.file == file), None)

    def line_of(self, frame: Frame) -> SourceLine | None:
        file = self._step.source_file(frame.owner.rpartition(".")[0], frame.file)
        return SourceLine(file, frame.line) if file and frame.line else None

    def text_of(self, line: SourceLine) -> str:
        file = self.of_file(line.file)
        return "".join(file.whole.split("\n")[line.number - 1 : line.number]).strip() if file else ""

    def declaration(self, name: str) -> Code | None:
        """Returns a class, given its full name as Java prints it, from its modifiers to its closing brace."""
        files = [each.original for each in self._step.sources if each.package == name.rpartition(".")[0]]
        scopes = [code for code in self.codes if code.file in files]
        for part in name.rpartition(".")[2].split("$"):
            pattern = rf"\b(?:(?:public|protected|private|static|final|abstract) +)*class\s+{re.escape(part)}\b"
            scopes = [block for scope in scopes for block in scope.blocks(pattern)]
        return scopes[0] if scopes else None

    def matches(self, pattern: str, first: Path | None = None) -> list[tuple[Code, re.Match[str]]]:
        """Returns the matches in the file `first`, or if that has none, in all. A project may hold many programs."""
        found = [each for code in self.codes for each in code.matches(pattern)]
        return [(code, match) for code, match in found if code.file == first] or found


def split_at_commas(text: str) -> list[str]:
    """Splits a list of types or parameters, and leaves the commas inside angle brackets."""
    parts, depth = [""], 0
    for character in text:
        depth += {"<": 1, ">": -1}.get(character, 0)
        if character == "," and depth == 0:
            parts.append("")
        else:
            parts[-1] += character
    return [" ".join(part.split()) for part in parts if part.strip()]


def _blank_comment(found: re.Match[str]) -> str:
    return re.sub(r"[^\n]", " ", found[0]) if found[0].startswith("/") else found[0]


def _end_of_block(text: str, start: int) -> int:
    depth = 0
    for mark in re.compile(rf"{_TEXT_OR_COMMENT.pattern}|[{{}};]").finditer(text, start):
        depth += {"{": 1, "}": -1}.get(mark[0], 0)
        if depth <= 0 and mark[0] in ("}", ";"):
            return mark.end()
    return len(text)
