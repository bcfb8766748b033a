"""Rewrites source code that Python 3 cannot parse, with patterns that never look inside its strings and comments."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from mrlab.diagnosis.source import SourceLine

_STRING_OR_COMMENT = re.compile(
    r"""'''(?:\\.|[^\\])*?'''|\"\"\"(?:\\.|[^\\])*?\"\"\"|'(?:\\.|[^\\'\n])*'|"(?:\\.|[^\\"\n])*"|[ \t]*#[^\n]*""",
    re.DOTALL,
)
# Some patterns need the name of an encoding or of an option's type, so those strings stay.
_PLAIN_STRING = re.compile(
    r"""(['"])(?i:(?:utf|gb|big5|latin|iso|cp)[\w-]*|ascii|ignore|replace|int|long|float|str|string)\1"""
)
# A hidden string or comment is one character from a private plane of Unicode, which no pattern takes for code.
_FIRST_STRING, _FIRST_COMMENT = 0xF0000, 0x100000
_HIDDEN = re.compile("[\U000f0000-\U0010ffff]")
_LAST_COMMENT = re.compile("[\U00100000-\U0010ffff]?$")


class Rewrite(NamedTuple):
    written_for: str
    pattern: str
    replacement: str | Callable[[re.Match[str]], str]
    # An error at the statement is put down to the old form if its message matches this.
    error: str = "syntax"
    # If there is no mechanical replacement, this says what to write.
    by_hand: str = ""


@dataclass(frozen=True)
class Statement:
    """A logical line. Its code has each string and comment hidden behind one character."""

    number: int
    code: str
    hidden: dict[str, str]

    def restore(self, code: str) -> str:
        return _HIDDEN.sub(lambda character: self.hidden.get(character[0], character[0]), code)


@dataclass(frozen=True)
class Change:
    line: SourceLine
    old: str
    new: str
    rewrites: tuple[Rewrite, ...]

    @property
    def written_for(self) -> str:
        return self.rewrites[0].written_for

    def explains(self, line: SourceLine, error: str) -> bool:
        covers = line.file == self.line.file and 0 <= line.number - self.line.number <= self.old.count("\n")
        return covers and any(re.search(rewrite.error, error) for rewrite in self.rewrites)

    def __str__(self) -> str:
        old = [f"- {line}" for line in self.old.split("\n")]
        new = [f"+ {line}" for line in self.new.split("\n") if self.new]
        notes = [f"  Change this by hand: {rewrite.by_hand}" for rewrite in self.rewrites if rewrite.by_hand]
        return "\n".join([str(self.line), *old, *new, *notes])


def split_statements(source: str) -> Iterator[Statement]:
    hidden: dict[str, str] = {}

    def hide(found: re.Match[str]) -> str:
        if _PLAIN_STRING.fullmatch(found[0]):
            return found[0]
        first = _FIRST_COMMENT if found[0].lstrip().startswith("#") else _FIRST_STRING
        character = chr(first + len(hidden) % 0xFFFE)
        hidden[character] = found[0]
        return character

    number, code = 1, ""
    for line in _STRING_OR_COMMENT.sub(hide, source).split("\n"):
        code += line
        if code.endswith("\\") or len(re.findall(r"[(\[{]", code)) > len(re.findall(r"[)\]}]", code)):
            code += "\n"
            continue
        statement = Statement(number, code, hidden)
        yield statement
        number, code = number + statement.restore(code).count("\n") + 1, ""


def find_changes(file: Path, source: str, rewrites: Sequence[Rewrite]) -> Iterator[Change]:
    for statement in split_statements(source):
        code = _LAST_COMMENT.sub("", statement.code)
        comment, used = statement.code[len(code) :], []
        for rewrite in rewrites:
            new, count = re.subn(rewrite.pattern, rewrite.replacement, code, flags=re.DOTALL)
            if count and (new != code or rewrite.by_hand):
                code = new
                used.append(rewrite)
        if used:
            new = statement.restore(code + comment) if code else ""
            yield Change(SourceLine(file, statement.number), statement.restore(statement.code), new, tuple(used))


def expression_end(code: str, start: int) -> int:
    """Returns where the expression that begins at `start` ends: at a comma, or a bracket that it did not open."""
    depth = 0
    for position in range(start, len(code)):
        if code[position] in "([{":
            depth += 1
        elif code[position] in ")]}" and depth:
            depth -= 1
        elif code[position] in ",)]}" and not depth:
            return position
    return len(code)
