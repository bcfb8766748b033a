"""Lists the files that a job reads, in the order in which Hadoop lists them."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from mrlab.model.errors import UsageError
from mrlab.streaming_rules.properties import JobConf

RECURSIVE = "mapreduce.input.fileinputformat.input.dir.recursive"

# This is one piece of a glob: an escaped character, a set, or any other character.
_PIECE = re.compile(r"\\.|\[(?:\\.|[^\]\\])*\]|.", re.DOTALL)


def is_remote(path: str | Path) -> bool:
    """True for an address such as hdfs:///logs. A Windows drive letter is too short to be a scheme."""
    return isinstance(path, str) and bool(re.match(r"(?!file:)[A-Za-z][\w+.-]+:/", path))


def without_scheme(path: str) -> str:
    """Returns the path in a file: address, and any other path as it is."""
    before_drive = r"(/(?=[A-Za-z]:))?" if os.name == "nt" else ""
    return re.sub(rf"^file:(//)?{before_drive}", "", path)


def list_input(patterns: Sequence[str], properties: Mapping[str, str]) -> list[Path]:
    """Returns the files that `-input` values name. Each value is a comma list of globs, and a file may repeat."""
    return _files([path for value in patterns for glob in _alternatives(value) for path in _matches(glob)], properties)


def list_paths(paths: Sequence[Path], properties: Mapping[str, str]) -> list[Path]:
    """Returns the files at literal paths. A file that is named outright is taken whatever its name."""
    for path in paths:
        if not os.path.exists(path):
            raise _missing(str(path))
    files = _files(paths, properties)
    if paths and not files:
        raise UsageError(
            f"There is no input file in {', '.join(map(str, paths))}.",
            "Put the input there. Hadoop skips files whose names start with _ or a dot.",
        )
    return files


def _files(paths: Sequence[Path], properties: Mapping[str, str]) -> list[Path]:
    recursive = JobConf(properties).flag(RECURSIVE, False)
    files = [file for path in paths for file in (_inside(path, recursive) if path.is_dir() else [path])]
    for file in files:
        if not file.is_file():
            raise UsageError(f"The input {file} is not an ordinary file.", "Save the data in a file, and name that.")
        if not os.access(file, os.R_OK):
            raise UsageError(f"You may not read the input {file}.", "Change its permissions, or use a copy.")
    return files


def _inside(folder: Path, recursive: bool, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    if folder.resolve() in above:
        raise UsageError(f"The input folder {folder} is a link to a folder that holds it.", "Remove the link.")
    for path in _children(folder):
        if _hidden(path):
            continue
        if not path.is_dir():
            yield path
        elif recursive:
            yield from _inside(path, recursive, (*above, folder.resolve()))
        else:
            raise UsageError(
                f"The input {folder} has a folder inside it: {path}. Hadoop stops there with 'Not a file'.",
                f"Move it out, name the files themselves, or read it too with -D {RECURSIVE}=true.",
            )


def _children(folder: Path) -> list[Path]:
    try:
        return sorted(folder.iterdir(), key=lambda path: os.fsencode(path.name))
    except OSError as error:
        raise UsageError(f"The input folder {folder} cannot be listed: {error.strerror}.") from error


def _hidden(path: Path) -> bool:
    return os.path.basename(os.path.abspath(path)).startswith(("_", "."))


def _missing(name: str) -> UsageError:
    return UsageError(f"The input {name} does not exist.", f"Check its spelling. Relative paths start at {Path.cwd()}.")


def _matches(glob: str) -> list[Path]:
    if not glob:
        raise UsageError("An -input path is empty.", "Look for a stray comma, or a shell variable that is not set.")
    if is_remote(glob):
        raise UsageError(f"The input {glob} is not on this machine.", "Give a local path.")
    pattern = without_scheme(glob)
    found = _expand(pattern, glob) if os.sep == "/" else _expand_on_windows(pattern, glob)
    visible = sorted((path for path in found if not _hidden(path)), key=_as_uri)
    if visible:
        return visible
    if found:
        raise UsageError(
            f"The input {glob} names only hidden files, such as {found[0]}.",
            "Hadoop skips every name that starts with _ or a dot. Rename it.",
        )
    if re.search(r"[*?\[{]", pattern):
        raise UsageError(f"The input pattern {glob} matches no file.", f"Relative patterns start at {Path.cwd()}.")
    raise _missing(glob)


def _expand(pattern: str, glob: str) -> list[Path]:
    return [path for flat in _without_braces(pattern) for path in _walk(flat, glob)]


def _expand_on_windows(pattern: str, glob: str) -> list[Path]:
    """A backslash separates folders. Where that finds nothing, one before a bracket or a brace is Hadoop's escape."""
    with suppress(UsageError):
        if found := _expand(pattern.replace("\\", "/"), glob):
            return found
    return _expand(re.sub(r"\\(?![][{}])", "/", pattern), glob)


def _as_uri(path: Path) -> bytes:
    """Returns the sort key of a glob's match. Hadoop sorts matches as Java's URIs, in which a space is %20."""
    text = os.path.abspath(path).replace(os.sep, "/")
    escaped = re.sub(r'[\0- "#%<>?\[\\\]^`{|}]', lambda match: f"%{ord(match[0]):02X}", text)
    return escaped.encode("utf-16-be", "surrogatepass")


def _alternatives(text: str) -> list[str]:
    """Splits at the commas that are outside braces."""
    parts, depth = [""], 0
    for character in text:
        if character == "{":
            depth += 1
        elif character == "}" and depth:
            depth -= 1
        if character == "," and depth == 0:
            parts.append("")
        else:
            parts[-1] += character
    return parts


def _without_braces(pattern: str) -> list[str]:
    """Expands the braces that hold a slash, so that each name in a path can be matched alone."""
    depth = start = 0
    for piece in _PIECE.finditer(pattern):
        if piece[0] == "{":
            start = start if depth else piece.start()
            depth += 1
        elif piece[0] == "}" and depth:
            depth -= 1
            if depth == 0 and "/" in (inner := pattern[start + 1 : piece.start()]):
                choices = (pattern[:start] + choice + pattern[piece.end() :] for choice in _alternatives(inner))
                return [flat for choice in choices for flat in _without_braces(choice)]
    return [pattern]


def _walk(pattern: str, glob: str) -> list[Path]:
    anchor = Path(pattern).anchor
    paths = [Path(anchor)]
    for name in filter(None, pattern[len(anchor) :].split("/")):
        if any(piece[0] in "*?[{" for piece in _PIECE.findall(name)):
            matcher = _compile(name, glob)
            paths = [child for path in paths if path.is_dir() for child in _children(path)]
            paths = [path for path in paths if matcher.fullmatch(path.name)]
        else:
            paths = [path / re.sub(r"\\(.)", r"\1", name) for path in paths]
            paths = [path for path in paths if os.path.exists(path)]
    return paths


def _compile(name: str, glob: str) -> re.Pattern[str]:
    expression, depth = "", 0
    for piece in _PIECE.findall(name):
        if piece == "{":
            depth += 1
            expression += "(?:"
        elif piece == "," and depth:
            expression += "|"
        elif piece == "}" and depth:
            depth -= 1
            expression += ")"
        elif piece.startswith("["):
            negation = "^" if piece[1:2] in ("!", "^") else ""
            members = re.findall(r"\\.|.", piece[1 + len(negation) : -1], re.DOTALL)
            inner = "".join(member if member == "-" else re.escape(member[-1]) for member in members)
            expression += f"[{negation}{inner}]" if inner else "("  # An empty or open set must not compile.
        else:
            expression += {"*": ".*", "?": "."}.get(piece) or re.escape(piece[-1])
    try:
        return re.compile(expression, re.DOTALL)
    except re.error as error:
        raise UsageError(
            f"The input pattern {glob} is malformed.",
            "Close each [ and {, or put a backslash before one that is part of the name.",
        ) from error
