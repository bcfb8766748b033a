"""Explains a syntax error, whether it was found before the run or in a task."""

import ast
import re
import warnings
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from mrlab.diagnosis import outdated
from mrlab.diagnosis.source import SourceLine, read_source
from mrlab.model.failure import Failure

_ODD_BACKSLASHES_BEFORE_QUOTE = re.compile(r"""(?<!\\)(\\\\)*\\['"]""")
# Each pattern is searched for in Python's message.
_ADVICE = (
    (
        r"non-printable character (\S+)",
        "The line holds an invisible character, {0}. Delete the line and type it again.",
    ),
    (
        r"invalid character '(.)'",
        "Retype the {0} with an English keyboard. Code from a web page, or typed with a Chinese one, has look-alikes.",
    ),
    (r"tabs", "The file mixes tabs and spaces. Indent with spaces alone, four to a level."),
    (r"expected an indented block", "Indent this line further than the one above it that ends in a colon."),
    (r"indent", "Line this up with the other lines of its block. Indent with spaces alone, four to a level."),
    (r"expected ':'", "End the line with a colon."),
    (r"'(.)' was never closed", "Close the {0} that this line opens."),
    (r"unmatched '(.)'", "Remove the {0} that has no partner, or add the bracket that opens it."),
    (
        r"'(.)' does not match opening parenthesis '(.)'",
        "Close the {1} with a bracket of its own kind, before the {0}.",
    ),
    (r"unterminated .*string", "End the string with the same quote that starts it."),
    (r"Maybe you meant '=='", "Compare with ==. A single = assigns."),
    (r"Perhaps you forgot a comma", "Put a comma or an operator between the two values that are marked above."),
    (
        r"'(yield|return)' outside function",
        "`{0}` works only inside a `def`. Indent it into one. A streaming script writes its records with print().",
    ),
    (
        r"'(continue|break)' (?:not properly in|outside) loop",
        "`{0}` works only inside a loop. To skip a record in a function, such as an mrjob mapper, write `return`.",
    ),
)


def explain_syntax_error(file: Path, number: int | None, message: str, shown: str, files: Iterable[Path]) -> Failure:
    """`shown` is Python's own picture of the error, and `files` are the job's Python files."""
    line = SourceLine(file, number or 1)
    changes = [change for change in outdated.changes_in(file) if change.explains(change.line, "syntax")]
    # Python 2 allowed tabs and spaces together, so that error may come before its first print.
    at_error = [change for change in changes if change.explains(line, "syntax") or _is_print(change, message)]
    if change := next(filter(_mends_the_line, at_error), None):
        return replace(outdated.report(change, files), location=str(min(line, changes[0].line)))
    cause, advice = _explain(file, line.text, message)
    location = str(line) if number else str(line).removesuffix(", line 1")
    return Failure(cause=cause, advice=advice, location=location, error_output=shown)


def _is_print(change: outdated.Change, message: str) -> bool:
    return (
        "indent" in message and "\t" in read_source(change.line.file) and bool(re.match(r"\s*print [^(]", change.old))
    )


def _mends_the_line(change: outdated.Change) -> bool:
    """False for a slip in Python 3 that only looks like Python 2, such as a stray bracket after a print."""
    if any(rewrite.by_hand for rewrite in change.rewrites):
        return True
    lines, first = read_source(change.line.file).split("\n"), change.line.number
    lines[first - 1 : first + change.old.count("\n")] = [change.new]
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse("\n".join(lines))
    except ValueError:  # The file has a null byte.
        return False
    except SyntaxError as error:
        return isinstance(error, IndentationError) or not 0 <= (error.lineno or 0) - first <= change.new.count("\n")
    return True


def _explain(file: Path, code: str, message: str) -> tuple[str, str]:
    cause = f"{file.name} has a syntax error: {message}"
    if "unicodeescape" in message:
        return (
            f"A string in {file.name} has a backslash before U, u, N or x, which Python reads as an escape.",
            "If it is a file's path, put the file in the job's folder and open it by its name alone, since tasks do "
            "not see your other folders. Elsewhere, write each backslash twice.",
        )
    if re.search("unterminated|line continuation", message) and _ODD_BACKSLASHES_BEFORE_QUOTE.search(code):
        return (
            f"A string in {file.name} ends in a backslash, which takes the closing quote into the string.",
            'Write the backslash twice, as in "\\\\".',
        )
    if re.search("codec can't decode|Non-UTF-8|null bytes|unknown encoding|encoding problem", message):
        return (
            f"{file.name} is not saved as UTF-8, so Python cannot read it.",
            "Save the script as UTF-8. Editors on Chinese Windows often save as GBK, which they call ANSI.",
        )
    if re.match(r"\s*(>>>|%%?\w|!\w|```|\$ )", code):
        return cause, "That line is not Python: it came from a notebook, a prompt or a web page. Delete it."
    for pattern, advice in _ADVICE:
        if found := re.search(pattern, message):
            return cause, advice.format(*found.groups())
    return (
        cause,
        "mrlab cannot tell what was meant. Python marks above where it stopped, and the slip may come earlier.",
    )
