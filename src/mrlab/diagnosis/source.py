"""Reads the user's own source files, as text and as syntax trees. Nothing in them is run."""

import ast
import re
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from mrlab.paths import display_path


class SourceLine(NamedTuple):
    """A line of one of the user's own files."""

    file: Path
    number: int

    def __str__(self) -> str:
        return f"{display_path(self.file)}, line {self.number}"

    @property
    def text(self) -> str:
        return "".join(read_source(self.file).split("\n")[self.number - 1 : self.number])


def read_source(file: Path) -> str:
    """Reads a script for a message, whatever its encoding. A file that has gone since the run counts as empty."""
    try:
        content = file.read_bytes()
    except OSError:
        return ""
    encoding = "utf-16" if content.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig"
    return content.decode(encoding, "replace").replace("\r\n", "\n")


def syntax_nodes(source: str) -> list[ast.AST]:
    try:
        with warnings.catch_warnings(action="ignore"):
            return list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError):  # The task's Python may be newer than this one.
        return []


def prints_in(file: Path) -> Iterator[tuple[SourceLine, str]]:
    """Yields each print to standard output, with the text that it is sure to start with."""
    for node in syntax_nodes(read_source(file)):
        if isinstance(node, ast.Call) and ast.unparse(node.func) in ("print", "sys.stdout.write", "pprint"):
            if any(word.arg == "file" and "stdout" not in ast.unparse(word.value) for word in node.keywords):
                continue
            start = re.match(r"""f?['"]([^'"%{\\]*)""", ast.unparse(node.args[0])) if node.args else None
            yield SourceLine(file, node.lineno), start[1].rstrip() if start else ""
