"""A Python task failed on a file that it opened itself."""

import ast
import re
from pathlib import PurePosixPath

from mrlab.diagnosis.evidence import Evidence
from mrlab.model.failure import Failure
from mrlab.paths import display_path

# What a backslash and a letter become in a string.
_ESCAPES = str.maketrans(
    {"\a": "/a", "\b": "/b", "\f": "/f", "\n": "/n", "\r": "/r", "\t": "/t", "\v": "/v", "\\": "/"}
)
_READ_STDIN = "A task gets its input on standard input, so read sys.stdin in place of that file."


def missing_file(evidence: Evidence) -> Failure | None:
    name = _file_in(evidence.message) if evidence.kind in ("FileNotFoundError", "OSError") else None
    if name is None or "Read-only" in evidence.message:
        return None
    context = evidence.context
    path = PurePosixPath(name.translate(_ESCAPES))
    cause = f"The {evidence.who} opens {name}, which the task does not have."
    if name != name.translate(_ESCAPES):
        cause = (
            f"The {evidence.who} opens {name!r}, which the task does not have. A backslash separates no folders on "
            "Linux, and in a Python string it can turn the next letter into another character."
        )
    if re.search(r"""open\(.*['"][wax]b?\+?['"]|\.to_csv\(""", evidence.code):
        return evidence.failure(
            f"The {evidence.who} writes to {name}, in a folder that the task does not have.",
            "Print the result. Hadoop keeps a task's standard output, and deletes the files that it writes.",
        )
    for shipped in sorted(context.originals, key=lambda shipped: (shipped != str(path), -len(shipped))):
        if shipped.rpartition("/")[2].lower() == path.name.lower() and shipped != name:
            case = " On Linux, where tasks run, letter case matters." if not shipped.endswith(path.name) else ""
            return evidence.failure(cause, f"Open it as {shipped!r}, which is its path in the task's folder.{case}")
    if any(file.original.name.lower() == path.name.lower() for file in context.input_files):
        return evidence.failure(f"{cause} It is the job's input.", _READ_STDIN)
    is_elsewhere = re.match(r"/|~|\w:|\.\.", str(path))
    wanted = path.name if is_elsewhere else str(path)
    opening = f" Open it as {wanted!r}." if wanted != name else ""
    return evidence.failure(cause, context.how_to_ship(wanted) + opening)


def read_only_file(evidence: Evidence) -> Failure | None:
    name = _file_in(evidence.message) if evidence.kind == "PermissionError" else None
    if name is None or not evidence.context.own_file(name):
        return None
    return evidence.failure(
        f"The {evidence.who} writes to {name}. A shipped file is read-only, and never comes back from a task.",
        "Print the new content as the step's result. `side_output` in job.toml gives it to later steps as a file.",
    )


def wrong_encoding(evidence: Evidence) -> Failure | None:
    if evidence.kind != "UnicodeDecodeError":
        return None
    bad, context = evidence.report.undecodable, evidence.context
    if evidence.record or not bad:
        return None
    files = [file for file in context.originals.values() if file.is_file() and bad in file.read_bytes()]
    if len(files) > 1:
        files = [file for file in files if file.name in evidence.source + evidence.command]
    if not files:
        return None
    name, content = files[0].name, files[0].read_bytes()
    codec = evidence.message.partition(" ")[0].strip("'").upper()
    cause = f"The {evidence.who} reads {display_path(files[0])} as {codec}, and the file has another encoding."
    if content.startswith((b"PK\x03\x04", b"\x1f\x8b", b"\x80", b"\xd0\xcf")):
        return evidence.failure(
            f"The {evidence.who} reads {display_path(files[0])} as text, and it is a binary file.",
            'Save a spreadsheet as CSV first. Open any other such file with the mode "rb".',
        )
    encoding = _likely_encoding(content)
    start = content.rfind(b"\n", 0, content.find(bad)) + 1
    sample = content[start:].split(b"\n")[0] if encoding != "utf-16" else content[:80]
    advice = (
        f'Name the encoding where the file is opened: open("{name}", encoding="{encoding}"). '
        f"It then reads as {sample.decode(encoding, 'replace').strip()[:60]!r}. If that is not the text, the file has "
        "another encoding. --encoding converts only the input."
    )
    return evidence.failure(cause, advice)


def bad_content(evidence: Evidence) -> Failure | None:
    name = evidence.report.side_file
    if not name or evidence.kind not in ("ValueError", "IndexError", "JSONDecodeError"):
        return None
    file = evidence.context.own_file(name)
    if not file:
        return None
    return evidence.failure(
        f"{evidence.raised}. It was reading {display_path(file)}, and not its input.",
        f"Make {file.name} valid JSON, with double quotes. The error names the line and the column."
        if evidence.kind == "JSONDecodeError" and "load(" in evidence.code
        else f"Look in {file.name} for a line of another form, such as a heading or a blank line. Take it out, or "
        "skip it in the loop that reads the file.",
    )


def _file_in(message: str) -> str | None:
    quoted = re.search(r"""\] .*?: ('.*'|".*")$""", message)
    try:
        return str(ast.literal_eval(quoted[1])) if quoted else None
    except (SyntaxError, ValueError):  # The message names two files.
        return None


def _likely_encoding(content: bytes) -> str:
    """Any bytes are Latin-1, so that comes last. GB2312 is the common part of GBK, and Western text rarely fits it."""
    for encoding, test in (("utf-8", "utf-8"), ("gbk", "gb2312")):
        misfits = content.decode(test, "replace").count("\ufffd")
        if misfits == 0 or (encoding == "gbk" and misfits * 20 < sum(1 for byte in content if byte > 127)):
            return encoding
    return "utf-16" if content.startswith((b"\xff\xfe", b"\xfe\xff")) else "latin-1"
