"""Decides whether one line of the input caused a failure.

A line is blamed only if the failing code was working on it, the error is of a kind that data can cause, and either
earlier lines got through the same code or the line differs from its neighbours in the way that the error names.
"""

import ast
import re

from .data_flow import DataFlow

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

# No line of input can cause these.
_FAULTS_OF_CODE = (NameError, ImportError, OSError, EOFError, StopIteration, RecursionError)
_SLIPS = re.compile(r"format (code|character|specifier|string)|closed file|empty separator|invalid mode")
_SKIPS_A_HEADING = re.compile(r"next\(|\[1:\]|islice|DictReader|range\(1|\.pop\(0|readline\(\)\s*\n\s*for")
_SEPARATORS: "list[str | None]" = ["\t", ",", ";", "|", "::", None]
_NEIGHBOURS = 20
# With no other evidence, a line is blamed only if this share of its neighbours is free of its fault.
_MOST_FIT = 0.75
_QUOTED_VALUE = re.compile(
    r"(?:invalid literal for int\(\) with base \d+:|could not convert string to float:|time data|isoformat string:"
    r"|Unable to parse string) b?('.*?'|\".*?\"|$)(?= |$)"
)


class Input:
    """The latest lines of input, and how far the script has got in them."""

    def __init__(self, data: bytes, dropped_lines: int, lines_read: int, at_end: bool) -> None:
        self.lines = data.decode("utf-8", "surrogateescape").split("\n")[:-1]
        self.dropped_lines = dropped_lines
        self.lines_read = lines_read
        self.at_end = at_end
        # The index in `lines` of the line that was read last.
        self.last = lines_read - dropped_lines - 1

    def neighbours(self, index: int) -> "list[str]":
        near = self.lines[max(index - _NEIGHBOURS, 0) : index] + self.lines[index + 1 : index + 1 + _NEIGHBOURS]
        return [line for line in near if line.strip()]


class Verdict:
    """`text` is the line that the script was on. Its `number` is None if it is older than the input that was kept."""

    def __init__(self, number: "int | None", text: str, guilty: bool, neighbours_alike: bool = False) -> None:
        self.number = number
        self.text = text
        self.guilty = guilty
        self.neighbours_alike = neighbours_alike


def judge(error: "BaseException | None", flow: DataFlow, given: Input) -> "Verdict | None":
    """Returns None if the failing code was not working on any one line. `error` is None for an exit or a hang."""
    if flow.side_file or flow.own_state or not _data_can_cause(error, flow):
        return None
    index = _line_in_hand(flow, given)
    value = _quoted_value(error)
    if value is not None and (index is None or not _holds(given.lines[index], value)):
        index = _line_with(value, given)
        if index is None:
            return _older_line(flow, given, value)
    if index is None:
        return _older_line(flow, given, None) if _counts_fields(error) else None
    text, neighbours = given.lines[index], given.neighbours(index)
    fits = _test_for(error, flow, text, value, neighbours)
    fitting = [line for line in neighbours if fits(line)] if fits else []
    alike = bool(fits and neighbours and not fitting)
    passed = _earlier_lines_passed(index, flow, given)
    if value is not None:
        guilty = not alike
    elif flow.deliberate:
        # A script that rejects the very first line may reject them all.
        guilty = passed or not neighbours or _shape(text) not in map(_shape, neighbours)
    elif passed and not flow.conditional and (flow.streamed or not (alike or re.search("sort|reverse", flow.source))):
        guilty = True
    elif fits:
        guilty = len(fitting) > _MOST_FIT * len(neighbours) or (isinstance(error, ZeroDivisionError) and not neighbours)
    else:
        guilty = stands_out(text, neighbours)
    alike = alike and not guilty and bool(flow.separators or not _counts_fields(error))
    return Verdict(given.dropped_lines + index + 1, text, guilty, alike)


def _data_can_cause(error: "BaseException | None", flow: DataFlow) -> bool:
    if isinstance(error, (TypeError, AttributeError)) and not flow.deliberate:
        # A pattern that does not match gives None, and so does a field that is missing. Other types are the code's.
        return "NoneType" in str(error) or (flow.spreads_fields and "positional argument" in str(error))
    if isinstance(error, ValueError) and _SLIPS.search(str(error)):
        return False
    if isinstance(error, SyntaxError):  # `eval` was given a line, and not a file.
        return error.filename in ("<unknown>", "<string>")
    return not isinstance(error, _FAULTS_OF_CODE)


def _line_in_hand(flow: DataFlow, given: Input) -> "int | None":
    """Returns the index of the line that a loop around the failing code was on."""
    if given.last < 0 or (flow.aggregated and not flow.streamed):
        return None
    streamed = flow.streamed and not given.at_end
    items = [form for item in (flow.items[:1] if streamed else flow.items) for form in _forms(item)]
    if (not given.at_end and _letters(given.lines[given.last]) in items) or (streamed and not any(items)):
        return given.last
    # The script reads ahead of its work, so the loop's own variable has to say which line it is.
    letters = [_letters(line) for line in given.lines[: given.last + 1]] if items else []
    for item in flow.items[:1] if streamed else flow.items:
        forms = set(_forms(item))
        found = [index for index, line in enumerate(letters) if line in forms and _has_parts(given.lines[index], item)]
        # Of equal lines, the first is the first to fail, unless the script remembers the lines that it has seen.
        if len(found) == 1 or (len({given.lines[index] for index in found}) == 1 and not flow.deliberate):
            return found[0]
    return given.last if streamed else None


def _older_line(flow: DataFlow, given: Input, value: "str | None") -> "Verdict | None":
    """Names a line by its text alone, for a script that read more input at once than the hook keeps."""
    text = next((item for item in flow.items if isinstance(item, str)), None)
    if text is None or not given.dropped_lines or not given.at_end or flow.aggregated:
        return None
    guilty = _holds(text, value) if value is not None else stands_out(text.rstrip("\n"), given.lines[-_NEIGHBOURS:])
    return Verdict(None, text.rstrip("\n"), True) if guilty else None


def _line_with(value: str, given: Input) -> "int | None":
    """Returns the first line that has the value as a field, if every such line has it in the same column."""
    value = value.strip()
    read = enumerate(given.lines[: given.last + 1])
    found = [(index, _columns_of(value, line)) for index, line in read if value and value in line]
    found = [(index, column) for index, column in found if column]
    return found[0][0] if len({column for _, column in found}) == 1 else None


def _earlier_lines_passed(index: int, flow: DataFlow, given: Input) -> bool:
    # A script that sets a heading aside has not run the failing code on its first line.
    headings = 1 if _SKIPS_A_HEADING.search(flow.source) else 0
    earlier = [line for line in given.lines[max(index - _NEIGHBOURS, 0) : index] if line.strip()]
    return len(earlier) > headings


def _test_for(
    error: "BaseException | None", flow: DataFlow, text: str, value: "str | None", neighbours: "list[str]"
) -> "Callable[[str], bool] | None":
    """Returns a test of whether another line is free of the fault that the error names, if there is such a test."""
    if value is not None:
        return lambda line: any(_converts(error, field, value) for field in _same_fields(value, text, line))
    if _counts_fields(error):
        return _test_of_field_count(str(error), flow, text, neighbours)
    if type(error).__name__ == "JSONDecodeError":
        return _is_json
    if isinstance(error, ZeroDivisionError):
        zeros = [zero for zero in set(re.findall(r"0[.0]*", text)) if _columns_of(zero, text)]
        if zeros:
            return lambda line: any(field.strip("0. ") for zero in zeros for field in _same_fields(zero, text, line))
    if isinstance(error, KeyError) and error.args and isinstance(error.args[0], str):
        key = error.args[0]
        if key not in text:
            return lambda line: key in line
        tables = [operand for operand in flow.operands if isinstance(operand, dict)]
        return lambda line: any(field.strip() in table for field in _same_fields(key, text, line) for table in tables)
    return None


def _counts_fields(error: "BaseException | None") -> bool:
    return isinstance(error, IndexError) or (isinstance(error, ValueError) and "to unpack" in str(error))


def _test_of_field_count(
    message: str, flow: DataFlow, text: str, neighbours: "list[str]"
) -> "Callable[[str], bool] | None":
    usual = (separator for separator in _SEPARATORS if separator and all(separator in line for line in neighbours))
    separator = flow.separators[0] if flow.separators else next(usual, None)

    def count(line: str) -> int:
        return len(line.strip().split(separator)) if line.strip() else 0

    expected = re.search(r"expected (\d+)", message)
    if not expected and flow.index is None:
        return None  # The index was worked out, so the fault may lie in that sum.
    if "string index" in message:
        return lambda line: len(line) > len(text)
    if len(set(flow.separators)) > 1:  # The code splits a field again, so only the difference between lines counts.
        return lambda line: count(line) != count(text)
    if expected:
        wanted = int(expected.group(1))
        return lambda line: count(line) == wanted != count(text)
    return lambda line: count(line) > (flow.index or 0) >= count(text)


def _converts(error: "BaseException | None", field: str, bad_value: str) -> bool:
    try:
        if "int()" in str(error):
            int(field)
        elif "float" in str(error) or "parse string" in str(error):
            float(field)
        else:
            return _shape(field) != _shape(bad_value)
    except ValueError:
        return False
    return True


def _is_json(line: str) -> bool:
    import json

    try:
        json.loads(line)
    except ValueError:
        return False
    return True


def stands_out(text: str, neighbours: "list[str]") -> bool:
    """True if most lines nearby have one form and this line has another, as a heading or a blank line has."""
    shapes = [_shape(line) for line in neighbours]
    if not shapes or _shape(text) in shapes:
        return False
    return not text.strip() or 2 * max(map(shapes.count, shapes)) > len(shapes)


def _quoted_value(error: "BaseException | None") -> "str | None":
    """Returns the text that could not be converted, if the error quotes it."""
    found = _QUOTED_VALUE.search(str(error)) if isinstance(error, ValueError) else None
    return str(ast.literal_eval(found.group(1) or "''")) if found else None


def _holds(line: str, value: str) -> bool:
    return value.strip().lower() in line.lower()


def _columns_of(value: str, line: str) -> "tuple[tuple[str | None, int], ...]":
    """Returns the separator and the index of each place where the line has the value as a whole field."""
    value = value.strip(" \t\n\"'").lower()
    for separator in _SEPARATORS:
        fields = [field.strip(" \t\"'[]{}").lower() for field in line.split(separator)]
        if (len(fields) > 1 or separator is None) and value in fields:
            return tuple((separator, index) for index, field in enumerate(fields) if field == value)
    return ()


def _same_fields(value: str, text: str, other: str) -> "list[str]":
    """Returns what the other line has in the places where `text` has the value."""
    if not text.strip():
        return re.findall(r"\d+", other)
    columns = _columns_of(value, text)
    if columns:
        return ["".join(other.split(separator)[index : index + 1]).strip("\"'[]{}") for separator, index in columns]
    # The value is a part of a field, so it is looked for by its position from either end.
    start, width = max(text.find(value.strip()), 0), len(value.strip())
    from_end = len(other) - len(text) + start
    return [other[start : start + width], other[from_end : from_end + width]]


def _shape(text: str) -> str:
    """`pears,12` and `figs,7` both give `a,9`."""
    return re.sub(r"[\d.]*\d", "9", re.sub(r"[^\W\d]+(?: [^\W\d]+)*", "a", text.strip()))


def _letters(text: str) -> str:
    """Reduces a line to what stripping it, lowering its case and splitting it all keep."""
    return "".join(filter(str.isalnum, text)).lower()


def _has_parts(line: str, item: "Any") -> bool:
    """Tells apart lines that have the same letters, such as `a,1` and `a;1`."""
    parts = item if isinstance(item, (list, tuple)) else [item]
    texts = [part for part in parts if isinstance(part, str)]
    return all(_holds(line, text) for text in texts)


def _forms(item: "Any") -> "Iterator[str]":
    """Yields the letters of each line that the item may have been made from."""
    if isinstance(item, bytes):
        item = item.decode("utf-8", "surrogateescape")
    if isinstance(item, str):
        yield _letters(item)
    elif isinstance(item, dict) and len(item) < 1000:
        yield from _forms(list(item.values()))  # A row of csv.DictReader.
        yield from _forms([part for pair in item.items() for part in pair])  # A line of JSON.
    elif isinstance(item, (list, tuple)) and len(item) < 1000:
        parts = [part for part in item if part is not None]
        if all(isinstance(part, (str, bytes, int, float)) for part in parts) and (parts or not item):
            yield "".join(next(_forms(part), _letters(str(part))) for part in parts)
