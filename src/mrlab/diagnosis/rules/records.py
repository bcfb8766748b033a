"""The script failed on a line of its input: on that line alone, or on the form that all the lines have."""

import ast
import re
from dataclasses import replace

from mrlab.diagnosis.evidence import Evidence
from mrlab.diagnosis.source import SourceLine, prints_in, syntax_nodes
from mrlab.model.failure import Failure
from mrlab.paths import mrlab_command

_SEPARATORS = ("\t", "::", ",", ";", "|", " ")
_ADDED_TAB = "Hadoop adds a tab to a row that has none."


def bad_record(evidence: Evidence) -> Failure | None:
    """Shows the record that the hook blames. A rule that comes earlier and knows a better cause leaves it out."""
    record = evidence.record
    if not record or not evidence.kind:
        return None
    loops = _loops_around(evidence)
    advice = _advice(evidence, record.text, "return" if evidence.is_mrjob and not loops else "continue")
    if not loops and re.search(r"(continue|return)`", advice) and not _is_in_generator(evidence):
        advice += (
            f" That belongs in the {evidence.who if evidence.is_mrjob else 'loop over the lines'}, around the call."
        )
    elif loops and "continue" in advice and "readline(" in ast.unparse(loops[-1].body[-1]):
        advice += " First change the loop to `for line in sys.stdin:`, since `continue` would skip its readline()."
    if evidence.who == "mapper" and record.place.endswith(", line 1") and record.text.strip():
        dropping = "drop it with --skip-lines 1" if evidence.context.job_folder else "skip it by its content"
        advice = f"If that line is a heading, {dropping}. If not, {advice[0].lower()}{advice[1:]}"
    elif evidence.who != "mapper" and (printed := _message_printed(evidence, record.text)):
        advice = (
            f"The record is a message from {printed}. Standard output is the job's data, so add file=sys.stderr there."
        )
    elif evidence.who != "mapper":
        writer = "mapper or the combiner" if getattr(evidence.context.step, "combiner", None) else "mapper"
        advice += f" Or keep the {writer} from writing it."
    return replace(evidence.failure(evidence.raised, advice), record=record)


def input_of_another_form(evidence: Evidence) -> Failure | None:
    line = evidence.report.current
    if (
        not line
        or not evidence.report.neighbours_alike
        or evidence.kind not in ("ValueError", "IndexError", "JSONDecodeError")
    ):
        return None
    cause = f"{evidence.raised}. No one record is at fault, since the lines nearby all have the form of {line.text!r}."
    return evidence.failure(cause, _advice_on_form(evidence, line.text) + evidence.on_combiner())


def unmatched_pattern(evidence: Evidence) -> Failure | None:
    line = evidence.report.current
    if not line or not re.match(r"'NoneType' object has no attribute 'group", evidence.message):
        return None
    return evidence.failure(
        f"The {evidence.who}'s pattern does not match {line.text!r}, so it gives None in place of a match.",
        "If that line is sound, change the pattern to fit it. To skip the lines that do not match, keep the result and "
        "test it: `if match is None: continue`.",
    )


def _advice(evidence: Evidence, text: str, skip: str) -> str:
    kind, message = evidence.kind, evidence.message
    expected = re.search(r"values to unpack \(expected (\d+)", message)
    if kind == "UnicodeDecodeError":
        converting = "--encoding NAME" if evidence.context.job_folder else f"`{mrlab_command()} run --encoding NAME`"
        return f"The input is not in the encoding that the script expects. {converting} converts it to UTF-8."
    if not text.strip():
        return f"The record is blank. Skip such lines: `if not line.strip(): {skip}`."
    if "too many values" in message and text.count('"') >= 2:
        return (
            "A field in quotes holds the separator. Split the line with `next(csv.reader([line]))`, which knows quotes."
        )
    if (expected or kind == "IndexError") and text.endswith("\t") and re.search(r"\.r?strip\(\)", evidence.source):
        return 'The value is empty, and strip() removes the tab before it. Write rstrip("\\n") in place of strip().'
    if expected:
        return (
            f"The record does not have {expected[1]} fields. Split it first, and skip it: "
            f"`if len(fields) != {expected[1]}: {skip}`."
        )
    if (
        kind == "IndexError"
        and (index := _highest_index(evidence)) is not None
        and index >= len(_fields(evidence, text))
    ):
        return f"The record has too few fields. Skip such lines: `if len(fields) < {index + 1}: {skip}`."
    if "NoneType" in message:
        return (
            "For this record a value on that line is None, which is what a pattern gives that does not match, and a "
            f"field that is missing. Test for it first, as in `if match is None: {skip}`."
        )
    if kind == "KeyError":
        return (
            f"For this record the dictionary has no key {message}. Look it up with .get(key), or test for it with `in`."
        )
    if kind == "IndexError":
        return f"For this record the index is out of range. Test it against len(…) first, and `{skip}` if it is."
    if kind == "ZeroDivisionError":
        return f"For this record the divisor is 0. Test it before dividing: `if divisor == 0: {skip}`."
    if re.match(r"\s*(assert|raise)\b", evidence.code):
        return (
            f"The script itself refuses this record. Take it out of the input, or `{skip}` there in place of failing."
        )
    catchable = "ValueError" if kind in ("ValueError", "JSONDecodeError") else "Exception"
    return (
        f"Take such records out of the input, or skip them: put that line under `try:`, with `except {catchable}: "
        f"{skip}`."
    )


def _advice_on_form(evidence: Evidence, text: str) -> str:
    used = evidence.report.separators[:1]
    fields = _fields(evidence, text)
    inner = text.removesuffix("\t")
    present = next((separator for separator in _SEPARATORS if separator in inner), None)
    if evidence.who != "mapper" and text.endswith("\t") and "\t" not in inner:
        return (
            f"The mapper wrote no tab between the key and the value. {_ADDED_TAB} Have the mapper print with sep='\\t'."
        )
    if used and len(fields) == 1 and present:
        return f"The fields are not separated by {used[0] or ' '!r}, where the script splits. Write split({present!r})."
    if "to unpack" in evidence.message and used == [None] and "\t" in inner:
        return "split() also splits at the spaces inside a field. Write split('\\t')."
    if "to unpack" in evidence.message or evidence.kind == "IndexError":
        if not used or "string index" in evidence.message:
            return evidence.cannot_tell("which fields the script expects")
        numbered = ", ".join(f"[{index}] {field[:20]!r}" for index, field in enumerate(fields[:12]))
        return (
            f"Such a line has {len(fields)} field{'s' if len(fields) > 1 else ''}, so make the script use those: "
            f"{numbered}."
        )
    if re.search(r"int\(\) with base 10: b?'\s*-?\d*\.\d+", evidence.message):
        return "The numbers have a decimal point. Convert them with float(…) in place of int(…)."
    if evidence.kind == "JSONDecodeError":
        return "The script reads each line as JSON, and these lines are not. Give it one whole JSON value on each line."
    if "time data" in evidence.message:
        return "Make the format match the dates as the input writes them, with the same order and the same separators."
    return (
        "The script converts a part of the line that is no number. "
        "Take another field, or strip what surrounds the number."
    )


def _loops_around(evidence: Evidence) -> list[ast.For | ast.While]:
    """Returns the loops whose bodies hold the line that failed, outermost first."""
    number = evidence.line.number if evidence.line else 0
    loops = (node for node in syntax_nodes(evidence.source) if isinstance(node, ast.For | ast.While))
    return [loop for loop in loops if loop.lineno <= number <= (loop.end_lineno or 0)]


def _is_in_generator(evidence: Evidence) -> bool:
    number = evidence.line.number if evidence.line else 0
    functions = (node for node in syntax_nodes(evidence.source) if isinstance(node, ast.FunctionDef))
    around = [function for function in functions if function.lineno <= number <= (function.end_lineno or 0)]
    return evidence.is_mrjob and any(isinstance(node, ast.Yield) for function in around for node in ast.walk(function))


def _message_printed(evidence: Evidence, text: str) -> SourceLine | None:
    """Returns the mapper's print of a fixed text, if the record is that text and has no value."""
    for file in evidence.context.scripts(getattr(evidence.context.step, "mapper", None) or "")[:1]:
        for place, start in prints_in(file):
            if len(start) > 2 and text.startswith(start) and "\t" not in text.rstrip("\t"):
                return place
    return None


def _fields(evidence: Evidence, text: str) -> list[str]:
    return text.strip().split(next(iter(evidence.report.separators), None))


def _highest_index(evidence: Evidence) -> int | None:
    return max(map(int, re.findall(r"\[(\d+)\]", evidence.code)), default=None)
