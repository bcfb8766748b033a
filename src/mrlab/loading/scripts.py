"""Reads a job's scripts as people save them, and chooses the program that starts each."""

import codecs
import contextlib
import io
import re
import tokenize
from pathlib import Path

from mrlab.loading.inputs import marked_encoding
from mrlab.streaming_rules.commands import read_shebang

INTERPRETERS = {".py": ["python3"], ".sh": ["bash"], ".awk": ["awk", "-f"], ".pl": ["perl"], ".rb": ["ruby"]}
PYTHON = re.compile(r"python[\d.]*(\.exe)?|py")

# These are GBK's punctuation and its 3,755 common characters.
_COMMON_CHINESE = re.compile(rb"(?:[\0-\x7f]|[\xa1-\xa3\xb0-\xd7][\xa1-\xfe])*")
# Korean in EUC-KR has the same bytes as the first half of those characters, and not the second.
_NOT_KOREAN = re.compile(rb"(?:[\0-\x7f]|[\xa1-\xc8].)*[\xc9-\xd7]", re.DOTALL)


def interpreter(script: Path) -> list[str]:
    """Chooses by the script's suffix, or else by its shebang, whose folder only holds on the author's machine."""
    if script.suffix in INTERPRETERS:
        return INTERPRETERS[script.suffix]
    with script.open("rb") as source:
        start = source.read(4096).removeprefix(codecs.BOM_UTF8)
    if (shebang := read_shebang(start)) and (words := " ".join(shebang.words).split()):
        program = words[0].rpartition("/")[2]
        return ["python3" if PYTHON.fullmatch(program) else program, *words[1:]]
    if b"\0" in start:
        return []
    return ["python3"] if re.search(rb"^(import|from) \w", start, re.MULTILINE) else ["bash"]


def read_text(path: Path) -> str:
    """Reads a file well enough to search it, whatever its encoding."""
    content = path.read_bytes()
    return content.decode(marked_encoding(content) or "utf-8", "replace").removeprefix("\ufeff")


def imported_names(text: str) -> set[str]:
    """Returns the top-level modules that Python source imports. It also reads source that does not parse."""
    statements = re.findall(r"(?:^|[;:])[ \t]*(?:from +(\w+)|import +([\w., ]+))", text, re.MULTILINE)
    return {name for source, names in statements for name in re.findall(r"(?:^|,) *(\w+)", source or names)}


def mended(saved: bytes, is_python: bool) -> tuple[bytes, bool]:
    """Undoes what an editor on Windows does to a script, and says whether its text was read as GBK.

    Python itself reads CRLF and UTF-8's mark. A script whose encoding is in doubt stays as it is.
    """
    content, from_gbk = saved, False
    if (encoding := marked_encoding(saved)) and encoding != "utf-8":
        content = saved.decode(encoding, "replace").encode()
    elif not _is_utf8(saved) and not (is_python and _declares_other_encoding(saved)):
        if is_python and _is_ascii_outside_comments(saved):
            content = saved.decode(errors="replace").encode()
        elif _COMMON_CHINESE.fullmatch(saved) and _NOT_KOREAN.match(saved):
            content, from_gbk = saved.decode("gbk", "replace").encode(), True
    if not is_python:
        content = content.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")
    return content, from_gbk


def _is_utf8(content: bytes) -> bool:
    return content.decode(errors="replace").encode() == content


def _declares_other_encoding(source: bytes) -> bool:
    """True for a first line such as `# coding: gbk`, which Python honours."""
    with contextlib.suppress(SyntaxError):
        return not tokenize.detect_encoding(io.BytesIO(source).readline)[0].startswith("utf-8")
    return False


def _is_ascii_outside_comments(source: bytes) -> bool:
    """True if the encoding cannot change what the script does. A docstring counts as a comment."""
    starts_statement = True
    try:
        for token in tokenize.generate_tokens(io.StringIO(source.decode(errors="replace"), newline=None).readline):
            if token.type in (tokenize.COMMENT, tokenize.NL):
                continue
            is_docstring = starts_statement and token.string.startswith(('"""', "'''"))
            if not (is_docstring or token.string.isascii()):
                return False
            starts_statement = token.type in (tokenize.NEWLINE, tokenize.INDENT, tokenize.DEDENT)
    except (SyntaxError, tokenize.TokenError):
        return False
    return True
