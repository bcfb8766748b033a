"""Reads what one Java file declares, and decodes it without guessing at the text of its strings."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from mrlab.loading.inputs import Conversion, is_surely_utf8, marked_encoding
from mrlab.model.errors import UsageError
from mrlab.paths import display_path
from mrlab.text import shortened

_COMMENT_OR_LITERAL = re.compile(
    r'(?P<comment>//[^\r\n]*|/\*.*?\*/)|"""(?:\\.|[^\\])*?"""|"(?:\\.|[^"\\\n])*"|\'(?:\\.|[^\'\\\n])*\'', re.DOTALL
)
_STRUCTURE = re.compile(
    r"(?<![\w$.])(?:class|interface|enum|record(?=\s+\w+\s*[(<]))\s+(?P<type>[\w$]+)"
    r"|(?P<main>\bstatic\s+(?:\w+\s+)*void\s+main\s*\(\s*(?:final\s+)?(?:java\.lang\.)?String\b)|[{}]"
)
_FOREIGN_IMPORT = re.compile(
    r"^import (?!java\.|org\.apache\.hadoop\.(?:conf|fs|io|mapred\w*)\.)[\w.]+\.(\w+);", re.MULTILINE
)
_COMMON_CHINESE = re.compile(rb"(?:[\0-\x7f]|[\xb0-\xd7][\xa1-\xfe])*")
_NOT_ASCII = re.compile(r"[^\0-\x7f]")


@dataclass(frozen=True)
class Declarations:
    # A nested class is written Outer$Inner, as the JVM knows it. Neither list has the package.
    types: list[str]
    with_main: list[str]


class SourceFile:
    def __init__(self, path: Path, encoding: str | None = None) -> None:
        """`encoding` is the user's --encoding, which holds only for a file that is not UTF-8."""
        self.path = path
        self._saved = path.read_bytes()
        Conversion(encoding)  # Refuses a name that is no encoding.
        self.encoding = _known_encoding(self._saved, encoding)
        # A file of unknown encoding is read as GBK, in which a character's second byte may look like a backslash.
        self.text = self._saved.decode(self.encoding or "gb18030", "replace").removeprefix("\ufeff")
        if not self.encoding and "\ufffd" in self.text:
            self.text = self._saved.decode("latin-1")

    @cached_property
    def uncommented(self) -> str:
        """Gives the text with its comments blanked out, on the same lines."""
        return _COMMENT_OR_LITERAL.sub(lambda found: _blanked(found[0]) if found["comment"] else found[0], self.text)

    @cached_property
    def words(self) -> set[str]:
        return set(re.findall(r"\w+", self.uncommented))

    @cached_property
    def strings(self) -> list[str]:
        return [found[0][1:-1] for found in _COMMENT_OR_LITERAL.finditer(self.text) if found[0].startswith('"')]

    @cached_property
    def package(self) -> str:
        found = re.search(r"(?:^|[\s;])package\s+([\w$.\s]+);", self._code)
        return re.sub(r"\s", "", found[1]) if found else ""

    @cached_property
    def declared(self) -> Declarations:
        declared = Declarations([], [])
        # There is an entry for each open brace: the name of the type whose body it starts, or nothing.
        blocks: list[str] = []
        next_block = ""
        for found in _STRUCTURE.finditer(self._code):
            if found["type"]:
                next_block = found["type"]
                declared.types.append("$".join(filter(None, [*blocks, next_block])))
            elif found["main"]:
                declared.with_main.append("$".join(filter(None, blocks)))
            elif found[0] == "{":
                blocks.append(next_block)
                next_block = ""
            elif blocks:
                blocks.pop()
        return declared

    @property
    def ignores_arguments(self) -> bool:
        """True if the file's one main method never uses its parameter, or begins by overwriting it."""
        mains = list(re.finditer(r"\bvoid\s+main\s*\([^)]*?(\w+)[\s\[\]]*\)", self._code))
        if len(mains) != 1:
            return False
        use = re.search(rf"\b{mains[0][1]}\b(\s*=\s*new\s+String)?", self._code[mains[0].end() :])
        return not use or bool(use[1])

    def qualified(self, name: str) -> str:
        return f"{self.package}.{name}" if self.package else name

    def as_utf8(self) -> bytes:
        """Returns what the compiler should read. Only comments may be in an unknown encoding."""
        text = _FOREIGN_IMPORT.sub(self._unless_unused, self.text)
        if self.encoding:
            return text.encode()
        if found := _NOT_ASCII.search(self.uncommented):
            number = self.uncommented.count("\n", 0, found.start()) + 1
            line = shortened(self._saved.split(b"\n")[number - 1].decode("ascii", "replace").strip(), 70)
            raise UsageError(
                f"{display_path(self.path)}, line {number}, has text that does not read as UTF-8: {line}",
                "Name the file's encoding with --encoding: gbk for Chinese Windows, or cp1252 for Western text. "
                "Or save the file as UTF-8.",
            )
        return _NOT_ASCII.sub("?", text).encode()

    def _unless_unused(self, statement: re.Match[str]) -> str:
        """An IDE often leaves an import from one of Hadoop 3's many libraries, or from inside its own JDK."""
        return statement[0] if len(re.findall(rf"\b{statement[1]}\b", self._code)) > 1 else ""

    @cached_property
    def _code(self) -> str:
        return _COMMENT_OR_LITERAL.sub(" ", self.text)


def _known_encoding(saved: bytes, stated: str | None) -> str | None:
    if marked := marked_encoding(saved):
        return marked
    if is_surely_utf8(saved):
        return "utf-8"
    if stated and "\ufffd" not in saved.decode(stated, "replace"):
        return stated
    as_utf8 = saved.decode(errors="replace")
    return None if "\ufffd" in as_utf8 or _is_gbk_by_chance(saved, as_utf8) else "utf-8"


def _is_gbk_by_chance(saved: bytes, as_utf8: str) -> bool:
    """True if UTF-8 gives only stray foreign letters, as it does for 女, while GBK gives common characters."""
    has_words = re.search(r"[^\W\d_][^\0-\x7f]|[^\0-\x7f][^\W\d_]", as_utf8)
    return not has_words and bool(_COMMON_CHINESE.fullmatch(saved))


def _blanked(text: str) -> str:
    return re.sub(r"[^\r\n]", " ", text)
