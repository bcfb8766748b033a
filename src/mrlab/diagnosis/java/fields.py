"""Tests whether other lines have the fault that an exception found in one. It cuts lines as the user's code does."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from mrlab.diagnosis.java.evidence import JavaEvidence

USUAL_SEPARATORS = ("\t", "::", ",", ";", "|", " ")
_LITERAL = r'"((?:\\.|[^"\\])*)"'
_WHOLE_NUMBER = re.compile(r"[-+]?\d+")
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?[fFdD]?")


@dataclass(frozen=True)
class Fault:
    # This tells whether a line is free of the fault. It gives None for a line that shows neither.
    is_free: Callable[[str], bool | None]
    # This is the pattern at which the code splits, where the fault lies in the fields.
    separator: str | None = None
    # This is the number of fields or tokens that the code needs, where the line has too few.
    needed: int | None = None


def fault_in(text: str, evidence: JavaEvidence) -> Fault | None:
    """Returns the fault that the exception names, if this text has it."""
    if (value := refused_text(evidence)) is not None:
        return _no_number(text, value, evidence)
    if evidence.thrown.kind == "StringIndexOutOfBoundsException":
        sizes = re.fullmatch(r"begin \d+, end (\d+), length (\d+)", evidence.thrown.message)
        if sizes and int(sizes[2]) == len(text) < int(sizes[1]):
            end = int(sizes[1])
            return Fault(lambda line: len(line) >= end)
    if evidence.called(r"^java\.util\.StringTokenizer\.next"):
        return _too_few_tokens(text, evidence)
    sizes = re.fullmatch(r"Index (\d+) out of bounds for length (\d+)", evidence.thrown.message)
    if sizes and evidence.thrown.kind == "ArrayIndexOutOfBoundsException":
        return _too_few_fields(text, int(sizes[1]), int(sizes[2]), evidence)
    return None


def refused_text(evidence: JavaEvidence) -> str | None:
    """Returns the text that could not be read as a number."""
    if evidence.thrown.kind != "NumberFormatException":
        return None
    found = re.match(r'For input string: "(.*)"|empty String', evidence.thrown.message)
    return found[1] or "" if found else None


def is_number(text: str, whole: bool = False) -> bool:
    return bool((_WHOLE_NUMBER if whole else _NUMBER).fullmatch(text))


def split(text: str, separator: str) -> list[str]:
    """Splits as Java's String.split does, which drops the empty fields at the end."""
    fields = re.split(separator, text)
    if len(fields) == 1:
        return fields
    if not fields[0] and re.fullmatch(separator, ""):
        del fields[0]
    while fields and not fields[-1]:
        fields.pop()
    return fields


def separators(evidence: JavaEvidence) -> list[str]:
    """Returns the patterns that the failing file splits at, the nearest above the failing line first."""
    if not (evidence.file and evidence.line):
        return [re.escape(each) for each in USUAL_SEPARATORS]
    number = evidence.line.number
    calls = sorted(
        evidence.file.matches(r"\.split\(\s*(?:" + _LITERAL + r"|\w)"),
        key=lambda call: (call[0].line.number > number, abs(number - call[0].line.number)),
    )
    patterns = []
    for _, found in calls:
        if found[1] is None:  # The separator is a variable, so it may be any.
            patterns += [re.escape(each) for each in USUAL_SEPARATORS]
        elif _is_pattern(pattern := _unescaped(found[1])):
            patterns.append(pattern)
    return patterns


def _no_number(text: str, value: str, evidence: JavaEvidence) -> Fault | None:
    whole = evidence.called(r"^java\.lang\.(Integer|Long|Short|Byte)\.")

    def converts(field: str) -> bool:
        # If the error quotes spaces, the code does not trim them.
        return is_number(field if value != value.strip() else field.strip(" \"'"), whole)

    # A line that is the value itself has it at any separator, so the code's own come first.
    for separator in [*separators(evidence), *map(re.escape, USUAL_SEPARATORS), r"\s+"]:
        fields = re.split(separator, text)
        columns = [index for index, each in enumerate(fields) if value in (each, each.strip(), each.strip(' "'))]
        if columns:

            def is_free(line: str, separator: str = separator, columns: list[int] = columns) -> bool | None:
                others = re.split(separator, line)
                present = [others[column] for column in columns if column < len(others)]
                return any(map(converts, present)) if present else None

            return Fault(is_free, separator)
    if value and (start := text.find(value)) >= 0 and evidence.file and ".substring(" in evidence.file.whole:
        return Fault(lambda line: converts(line[start : start + len(value)]) or None)
    return None


def _too_few_fields(text: str, index: int, length: int, evidence: JavaEvidence) -> Fault | None:
    def counts(line: str, separator: str) -> set[int]:
        return {len(split(line, separator)), len(split(line.strip(), separator)), len(re.split(separator, line))}

    if not _indexes_fields(index, evidence):
        return None
    for separator in separators(evidence):
        if length in counts(text, separator):
            return Fault(lambda line: len(split(line, separator)) > index, separator, index + 1)  # noqa: B023
    return None


def _indexes_fields(index: int, evidence: JavaEvidence) -> bool:
    """False if the failing line takes this index only from arrays of other things than texts."""
    if not evidence.file:
        return True
    arrays = evidence.file.matches(r"\b(?:String\s*\[\s*\]|var)\s*(\w+)|\bString\s+(\w+)\s*\[")
    names = "|".join(rf"\b{found[1] or found[2]}" for _, found in arrays)
    indexes = re.findall(rf"(?:\)|{names or '$'})\s*\[\s*(\w+)", evidence.code)
    return any(not each.isdecimal() or int(each) == index for each in indexes)


def _too_few_tokens(text: str, evidence: JavaEvidence) -> Fault:
    made = evidence.file.matches(r"new StringTokenizer\([^;]*?,\s*" + _LITERAL) if evidence.file else []
    delimiters = next((_unescaped(found[1]) for _, found in made if found[1]), " \t\r\f")
    separator = f"[{re.escape(delimiters)}]+"

    def count(line: str) -> int:
        return sum(1 for token in re.split(separator, line) if token)

    return Fault(lambda line: count(line) > count(text), separator)


def _unescaped(literal: str) -> str:
    def meaning(escape: re.Match[str]) -> str:
        if escape[1] or escape[2]:
            return chr(int(escape[1], 16) if escape[1] else int(escape[2], 8))
        return {"t": "\t", "n": "\n", "r": "\r"}.get(escape[3], escape[3])

    return re.sub(r"\\(?:u([0-9a-fA-F]{4})|([0-7]{1,3})|(.))", meaning, literal)


def _is_pattern(pattern: str) -> bool:
    """False for a pattern that Python would refuse, or whose groups would end up among the fields."""
    try:
        return re.compile(pattern).groups == 0
    except re.error:
        return False
